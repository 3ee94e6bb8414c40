"""The page's HTTP server."""

import contextlib
from collections.abc import AsyncIterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from aiohttp import web

from ltga.server.access import Gate
from ltga.server.options import ServerOptions
from ltga.server.web.api import Api
from ltga.server.web.guard import Guard, add_headers
from ltga.server.web.listening import listening
from ltga.server.web.readers import Reader
from ltga.server.web.source import Source

STATIC = Path(__file__).with_name("static")
MAX_REQUEST_BYTES = 2**14


@contextlib.asynccontextmanager
async def serving(
    options: ServerOptions, source: Source, tokens: Gate | None
) -> AsyncIterator[str]:
    """Gives the page's URL. Without `tokens`, it has the gate that the options call for."""
    assert options.web
    with contextlib.closing(source.reader), contextlib.closing(Reader()) as models:
        api = Api(source, bool(tokens or options.token_file), models)
        async with listening(options.web, options, tokens, partial(_application, api)) as url:
            yield url


def _application(api: Api, guard: Guard) -> web.Application:
    """The page's own files are the same everywhere, so anyone may have them, and can sign in."""
    guarded = web.Application(middlewares=[guard.admit])
    guarded.add_routes(api.routes())
    application = web.Application(client_max_size=MAX_REQUEST_BYTES)
    application.add_routes(
        [web.get("/", _index), web.get("/plotly.js", _plotly), web.static("/static", STATIC)]
    )
    application.add_subapp("/api", guarded)
    application.on_response_prepare.append(add_headers)
    return application


async def _index(request: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


async def _plotly(request: web.Request) -> web.FileResponse:
    package = find_spec("plotly")
    assert package and package.origin
    script = Path(package.origin).with_name("package_data") / "plotly.min.js"
    return web.FileResponse(script, headers={"Content-Type": "text/javascript; charset=utf-8"})
