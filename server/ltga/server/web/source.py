"""Where the page's runs come from."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from ltga.server.access import Caller
from ltga.server.web.overview import Overview
from ltga.server.web.readers import Reader

PAGE = 50  # runs


class Source(Protocol):
    """A method that is given the id of no run raises NotFoundError."""

    reader: Reader  # of its checkpoints

    @property
    def facts(self) -> dict[str, Any]:
        """A server's `address`, or the id of the `only_run` that there will ever be."""

    async def page(self, search: str, token: str) -> tuple[list[Overview], str]:
        """With the token of the next page, or an empty one."""

    async def overview(self, caller: Caller, run_id: str) -> Overview: ...

    async def checkpoint(self, run_id: str) -> Path:
        """It may not exist yet."""

    async def cancel(self, caller: Caller, run_id: str) -> None: ...

    async def continue_(self, caller: Caller, run_id: str, limits: Mapping[str, Any]) -> None:
        """None lifts a limit."""
