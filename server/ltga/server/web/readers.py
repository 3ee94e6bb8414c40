"""The processes that read checkpoints. A thread would hold up the server's loop, by the GIL."""

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar

from ltga.core.errors import LtgaError

T = TypeVar("T")


class Reader:
    """One process, so that what it has indexed serves every request. It starts on first use."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    async def __call__(self, read: Callable[..., T], *arguments: Any) -> T:
        pool = self._pool = self._pool or ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), _prepare
        )
        try:
            return await asyncio.get_running_loop().run_in_executor(pool, read, *arguments)
        except BrokenExecutor:
            if self._pool is pool:
                self._pool = None
            raise LtgaError("the process that reads trials was killed") from None

    def close(self) -> None:
        """At once, though it may be compiling or in the middle of a long file."""
        if pool := self._pool:
            for process in pool._processes.values():
                process.kill()
            pool.shutdown(cancel_futures=True)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
