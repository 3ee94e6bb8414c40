"""The requests that the page's scripts make. They are the page's own, and no public interface."""

import contextlib
import functools
import json
import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from aiohttp import web

from ltga.core.errors import SpecError
from ltga.core.log.findings import LIMITS
from ltga.core.settings import SCALAR_SETTINGS
from ltga.core.text import json_line
from ltga.server.log import event
from ltga.server.web.guard import CALLER
from ltga.server.web.readers import Reader
from ltga.server.web.reading import curves, download, model, table
from ltga.server.web.source import Source


class Api:
    """`models` fits importance, which may take seconds, while the other reader answers."""

    def __init__(self, source: Source, takes_tokens: bool, models: Reader) -> None:
        self._source, self._takes_tokens = source, takes_tokens
        self._trials, self._models = source.reader, models

    def routes(self) -> list[web.RouteDef]:
        parts = {
            "curves": (self._trials, curves.curves),
            "front": (self._trials, curves.front),
            "errors": (self._trials, table.errors),
            "structure": (self._trials, model.structure),
            "importance": (self._models, model.importance),
        }
        return [
            web.get("/session", self._session),
            web.get("/runs", self._runs),
            web.get("/runs/{id}", self._overview),
            web.get("/runs/{id}/trials", self._table),
            *(
                web.get(f"/runs/{{id}}/{n}", functools.partial(self._part, *p))
                for n, p in parts.items()
            ),
            web.post("/runs/{id}/download", self._download),
            web.post("/runs/{id}/cancel", self._cancel),
            web.post("/runs/{id}/continue", self._continue),
        ]

    async def _session(self, request: web.Request) -> web.Response:
        who = {"name": request[CALLER].name, "takes_tokens": self._takes_tokens}
        return _json(who | self._source.facts)

    async def _runs(self, request: web.Request) -> web.Response:
        query = request.query
        runs, following = await self._source.page(query.get("search", ""), query.get("page", ""))
        return _json({"runs": runs, "next": following})

    async def _overview(self, request: web.Request) -> web.Response:
        return _json(await self._source.overview(request[CALLER], request.match_info["id"]))

    async def _table(self, request: web.Request) -> web.Response:
        query = request.query
        if not re.fullmatch("[0-9]{0,18}", page := query.get("page", "")):
            raise SpecError(f"page must be a whole number, not {page!r:.80}")
        order = query.get("sort", ""), bool(query.get("descending"))
        path, which = await self._checkpoint(request), query.get("which", "")
        return _json(await self._trials(table.table, path, which, *order, int(page or 0)))

    async def _part(
        self, reader: Reader, read: Callable[[Path], Any], request: web.Request
    ) -> web.Response:
        return _json(await reader(read, await self._checkpoint(request)))

    async def _download(self, request: web.Request) -> web.StreamResponse:
        path, which = await self._checkpoint(request), request.query.get("which", "")
        run = await self._source.overview(request[CALLER], request.match_info["id"])
        text, rest = await self._trials(download.begin, path, which)
        stem = re.sub(r"[^A-Za-z0-9_.]+", "-", run.name or run.id).strip("-.")[-60:] or run.id
        name = f"{stem}-{which if which in ('front', 'failed') else 'trials'}.csv"
        response = web.StreamResponse(
            headers={
                "Content-Type": "text/csv; charset=utf-8",
                "Content-Disposition": f'attachment; filename="{name}"',
            }
        )
        await response.prepare(request)
        try:
            await response.write(text)
            while rest:
                text, rest = await self._trials(download.go_on, path, rest)
                await response.write(text)
        except ConnectionError:
            pass
        except Exception as error:
            event("download failed", level=logging.WARNING, run=run.id, error=error)
            # A cut connection is the only way left to say that the file is not whole.
            if request.transport:
                request.transport.abort()
        return response

    async def _cancel(self, request: web.Request) -> web.Response:
        await _body(request)
        await self._source.cancel(request[CALLER], request.match_info["id"])
        return _json({})

    async def _continue(self, request: web.Request) -> web.Response:
        given = await _body(request)
        limits = {
            each.name: each.convert(text) if (text := str(given[each.name]).strip()) else None
            for each in SCALAR_SETTINGS
            if each.name in LIMITS and each.name in given
        }
        await self._source.continue_(request[CALLER], request.match_info["id"], limits)
        return _json({})

    async def _checkpoint(self, request: web.Request) -> Path:
        return await self._source.checkpoint(request.match_info["id"])


async def _body(request: web.Request) -> dict[str, Any]:
    """No other site can send JSON without asking first, even in a browser that tells nothing."""
    with contextlib.suppress(ValueError, RecursionError):
        body = json.loads(await request.read())
        if request.content_type == "application/json" and isinstance(body, dict):
            return body
    raise SpecError("the request must be a JSON object")


def _json(answer: Any) -> web.Response:
    return web.json_response(text=json_line(answer))
