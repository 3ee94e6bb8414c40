"""A watcher's way through a run's updates: from the store, then live, to the result."""

import contextlib
from collections.abc import AsyncIterator

from ltga.client.errors import UnavailableError
from ltga.core.errors import LimitError
from ltga.core.limits import MAX_EXACT_INTEGER
from ltga.server.runs import Runs
from ltga.server.store import Store
from ltga.v1 import run_pb2


class Watchers:
    def __init__(self, runs: Runs, store: Store, limit: int) -> None:
        self._runs = runs
        self._store = store
        self._limit = limit
        self._count = 0

    @contextlib.asynccontextmanager
    async def seat(self) -> AsyncIterator[None]:
        if self._count >= self._limit:
            raise LimitError(f"the server is at its limit of {self._limit:,} watchers")
        self._count += 1
        try:
            yield
        finally:
            self._count -= 1

    async def result(self, run_id: str) -> run_pb2.Result:
        if execution := self._runs.live.get(run_id):
            await execution.feed.closed.wait()
        last = await anext(self.follow(run_id, MAX_EXACT_INTEGER))
        assert isinstance(last, run_pb2.Result)
        return last

    async def follow(
        self, run_id: str, after: int
    ) -> AsyncIterator[run_pb2.Update | run_pb2.Result]:
        while True:
            feed = execution.feed if (execution := self._runs.live.get(run_id)) else None
            news = feed.after(after) if feed else None
            events = await self._store.events(run_id, after) if news is None else news
            if isinstance(events, run_pb2.Result):
                yield events
                return
            if events:
                for entry in events:
                    yield run_pb2.Update.FromString(entry.update)
                after = events[-1].sequence
            elif feed and feed.result is not None:
                yield feed.result
                return
            elif feed and not feed.closed.is_set():
                await feed.changed.wait()
            elif feed or run_id not in self._runs.live:
                raise UnavailableError("the run waits for the server to start again")
