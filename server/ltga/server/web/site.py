"""The page's HTTP server."""

import contextlib
import logging
import os
from collections.abc import AsyncIterator
from importlib.util import find_spec
from pathlib import Path

from aiohttp import web

from ltga.client.endpoint import host_of
from ltga.core.errors import LtgaError
from ltga.server import access
from ltga.server.access import Gate, peers
from ltga.server.options import ServerOptions
from ltga.server.web.api import Api
from ltga.server.web.guard import Guard, add_headers
from ltga.server.web.readers import Reader
from ltga.server.web.source import Source

STATIC = Path(__file__).with_name("static")
MAX_REQUEST_BYTES = 2**14
LAST_REQUESTS_SECONDS = 0.25


@contextlib.asynccontextmanager
async def serving(
    options: ServerOptions, source: Source, tokens: Gate | None
) -> AsyncIterator[str]:
    """Gives the page's URL. Without `tokens`, it has the gate that the options call for."""
    assert options.web
    host, port = host_of(options.web), int(options.web.rpartition(":")[2])
    listening: list[peers.Address] = []
    gate, tls = tokens or access.gate_for(options, listening), access.tls_context(options)
    with contextlib.closing(source.reader), contextlib.closing(Reader()) as models:
        api = Api(source, gate.takes_tokens, models)
        runner = web.AppRunner(
            _application(api, Guard(gate, host)),
            access_log=None,
            logger=_unheard_logger(),
            shutdown_timeout=LAST_REQUESTS_SECONDS,
        )
        await runner.setup()
        try:
            try:
                await web.TCPSite(runner, host.strip("[]"), port, ssl_context=tls).start()
            except (OSError, UnicodeError) as error:
                number = getattr(error, "errno", None) or 0
                cause = os.strerror(number) if number > 0 else error
                raise LtgaError(f"cannot listen on {options.web}: {cause}") from None
            listening += [address[:2] for address in runner.addresses]
            yield f"{'https' if tls else 'http'}://{host}:{listening[0][1]}/"
        finally:
            await runner.cleanup()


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


def _unheard_logger() -> logging.Logger:
    """aiohttp quotes a malformed request, which may hold a token. The guard logs all else."""
    logger = logging.Logger("ltga.server.web")
    logger.disabled = True
    return logger
