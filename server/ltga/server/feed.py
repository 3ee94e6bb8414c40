"""A live run's newest updates, which all its watchers read at their own pace."""

import asyncio
from collections import Counter, deque
from itertools import takewhile

from ltga.server.workers.protocol import Entry
from ltga.v1 import run_pb2

MAX_ENTRIES = 1024
MAX_BYTES = 2**20
COUNTS = ("evaluations", "failed_evaluations", "partial_evaluations")
NO_UPDATES = 2**63 - 1  # a sequence number that no update comes after


class Feed:
    """Nothing is queued for a watcher: one that falls behind the feed reads the store instead.

    Only what is already stored is published, so no number is ever seen twice after a crash.
    """

    def __init__(self, latest: bytes) -> None:
        self.latest = latest  # the last update, without its solution and tree
        self._first = run_pb2.Update.FromString(latest)
        self.sequence = self._first.sequence
        self.gains: Counter[str] = Counter()  # of the run's counts, since this feed began
        self.result: run_pb2.Result | None = None
        self._changed = asyncio.Event()
        self.closed = asyncio.Event()  # the run has ended, or the server is stopping
        self._entries: deque[Entry] = deque()
        self._bytes = 0

    def publish(self, entries: list[Entry], latest: bytes) -> None:
        if not entries:
            return
        self.latest, self.sequence = latest, entries[-1].sequence
        self._count(run_pb2.Update.FromString(latest))
        self._entries.extend(entries)
        self._bytes += sum(len(entry.update) for entry in entries)
        while len(self._entries) > MAX_ENTRIES or self._bytes > MAX_BYTES:
            self._bytes -= len(self._entries.popleft().update)
        self._changed.set()
        self._changed.clear()

    async def wait(self, sequence: int) -> None:
        """Until there may be an update numbered above `sequence`, or the feed is closed."""
        await (self.closed if sequence >= NO_UPDATES else self._changed).wait()

    def close(self, result: run_pb2.Result | None) -> None:
        self.result = result
        if result is not None:
            self._count(result)
        self._changed.set()
        self.closed.set()

    def after(self, sequence: int) -> list[Entry] | None:
        """None if some of them have left the feed."""
        if sequence < self.sequence - len(self._entries):
            return None
        return list(takewhile(lambda e: e.sequence > sequence, reversed(self._entries)))[::-1]

    def _count(self, report: run_pb2.Update | run_pb2.Result) -> None:
        for name in COUNTS:
            gain = getattr(report, name) - getattr(self._first, name)
            self.gains[name] = max(self.gains[name], gain)
