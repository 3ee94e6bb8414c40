"""A watcher's way through a run's updates: from the store, then live, to the result."""

import asyncio
import contextlib
import random
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable

from ltga.client.errors import UnavailableError
from ltga.core.errors import LimitError
from ltga.server.feed import Feed
from ltga.server.runs import Runs
from ltga.server.store import Store
from ltga.v1 import run_pb2

# Every update to every watcher of a popular run would fill the loop. So beyond this many, they
# take turns, and a turn brings the improvements and the latest update.
CROWD = 16
CROWD_TURNS_PER_SECOND = 500

Send = Callable[[run_pb2.Update], Awaitable[None]]


class Watchers:
    def __init__(self, runs: Runs, store: Store, limit: int) -> None:
        self._runs = runs
        self._store = store
        self._limit = limit
        self._count = 0
        self._audiences: Counter[str] = Counter()

    @contextlib.asynccontextmanager
    async def seat(self) -> AsyncIterator[None]:
        if self._count >= self._limit:
            raise LimitError(f"the server is at its limit of {self._limit:,} watchers")
        self._count += 1
        try:
            yield
        finally:
            self._count -= 1

    async def follow(self, run_id: str, after: int, send: Send) -> run_pb2.Result:
        """Sends the updates numbered above `after` until the run ends."""
        self._audiences[run_id] += 1
        try:
            return await self._follow(run_id, after, send)
        finally:
            self._audiences[run_id] -= 1
            if not self._audiences[run_id]:
                del self._audiences[run_id]

    async def _follow(self, run_id: str, after: int, send: Send) -> run_pb2.Result:
        while True:
            feed = execution.feed if (execution := self._runs.live.get(run_id)) else None
            news = feed.after(after) if feed else None
            events = await self._store.events(run_id, after) if news is None else news
            if isinstance(events, run_pb2.Result):
                return events
            if events:
                crowded = feed is not None and self._audiences[run_id] > CROWD
                for entry in events:
                    if entry.improves or entry is events[-1] or not crowded:
                        await send(run_pb2.Update.FromString(entry.update))
                after = events[-1].sequence
                if feed and news and crowded:
                    await _rest(feed, self._audiences[run_id])
            elif feed and feed.result is not None:
                return feed.result
            elif feed and not feed.closed.is_set():
                await feed.wait(after)
            elif feed or run_id not in self._runs.live:
                raise UnavailableError("the run waits for the server to start again")


async def _rest(feed: Feed, audience: int) -> None:
    """At random, so that a crowd does not wake all at once."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(random.uniform(0.5, 1.5) * audience / CROWD_TURNS_PER_SECOND):
            await feed.closed.wait()
