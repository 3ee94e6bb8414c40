"""Checkpoint files as the page's runs, for `ltga view`."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ltga.client.errors import NotFoundError, StateError
from ltga.core.errors import LtgaError
from ltga.server.access import Caller
from ltga.server.web.overview import Overview
from ltga.server.web.readers import Reader
from ltga.server.web.reading.standing import standing

_NOT_OURS = "a checkpoint's run belongs to the program that writes it"


class ViewedFiles:
    def __init__(self, paths: Sequence[Path]) -> None:
        # An id that follows from the path keeps a link alive across restarts.
        self._paths = {_id_of(path): path for path in paths}
        self.reader = Reader()
        self.facts = {"only_run": next(iter(self._paths))} if len(self._paths) == 1 else {}

    async def page(self, search: str, token: str) -> tuple[list[Overview], str]:
        runs = [await self._overview(run_id) for run_id in self._paths]
        words = search.casefold().split()
        return [
            replace(run, settings=[], values=[])
            for run in runs
            if all(word in f"{run.name} {run.problem} {run.state}".casefold() for word in words)
        ], ""

    async def overview(self, caller: Caller, run_id: str) -> Overview:
        return await self._overview(run_id)

    async def checkpoint(self, run_id: str) -> Path:
        if run_id not in self._paths:
            raise NotFoundError(f"there is no run {run_id[:80]!r}")
        return self._paths[run_id]

    async def cancel(self, caller: Caller, run_id: str) -> None:
        raise StateError(_NOT_OURS)

    async def continue_(self, caller: Caller, run_id: str, limits: Mapping[str, Any]) -> None:
        raise StateError(_NOT_OURS)

    async def _overview(self, run_id: str) -> Overview:
        path = await self.checkpoint(run_id)
        try:
            overview = await self.reader(standing, path)
        except (LtgaError, OSError) as error:
            overview = Overview(state="unreadable", error=str(error))
        has_namesake = sum(other.name == path.name for other in self._paths.values()) > 1
        return replace(overview, id=run_id, name=str(path) if has_namesake else path.name)


def _id_of(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:16]
