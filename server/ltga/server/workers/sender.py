"""Inside a worker: updates go to the server from a thread, so the search never waits for them."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Self

from ltga.client.messages import to_message
from ltga.core.update import Update, thinned
from ltga.server.workers.protocol import NEW_BEST, NEW_FRONT, Entry, Progress
from ltga.v1 import run_pb2

SEND_SECONDS = 0.05
MAX_BACKLOG = 4096  # of updates that improve nothing


class UpdateSender:
    def __init__(self, send: Callable[[Progress], None]) -> None:
        self._send = send
        self._backlog: list[Update] = []
        self._thin_at = MAX_BACKLOG
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._keep_sending, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self._thread.join()

    def add(self, update: Update) -> None:
        with self._lock:
            if len(self._backlog) >= self._thin_at:
                self._backlog = thinned(
                    self._backlog, (_improves(one) > 0 for one in self._backlog)
                )
                self._thin_at = len(self._backlog) + MAX_BACKLOG // 2
            self._backlog.append(update)

    def take(self) -> Progress:
        with self._lock:
            updates, self._backlog, self._thin_at = self._backlog, [], MAX_BACKLOG
        if not updates:
            return Progress([], b"")
        latest = replace(
            updates[-1], best_solution=None, best_values=None, inactive=None, tree=None, front=None
        )
        entries = [Entry(one.sequence, _improves(one), _serialized(one)) for one in updates]
        return Progress(entries, _serialized(latest))

    def _keep_sending(self) -> None:
        while not self._closed.wait(SEND_SECONDS):
            if self._backlog:
                self._send(self.take())


def _improves(update: Update) -> int:
    return NEW_BEST if update.best_solution is not None else NEW_FRONT if update.front else 0


def _serialized(update: Update) -> bytes:
    return to_message(update, run_pb2.Update).SerializeToString()
