"""Inside a worker: updates go to the server from a thread, so the search never waits for them."""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Self

from ltga.client.messages import from_message, to_message
from ltga.core.update import Update
from ltga.server.workers.protocol import Entry, Progress
from ltga.v1 import run_pb2

SEND_SECONDS = 0.05
MAX_BACKLOG = 4096  # beyond it, only updates that improve are kept


class Reporter:
    """Numbers updates on from `latest`, and hides the ground that a resumed run covers again."""

    def __init__(self, latest: bytes, send: Callable[[Progress], None]) -> None:
        self._latest = from_message(run_pb2.Update.FromString(latest), Update)
        self._resuming = bool(latest)
        self._improvement = Update()  # the engine's latest, while resuming
        self._backlog: deque[Update] = deque()
        self._send = send
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._keep_sending, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        self._thread.join()

    def report(self, update: Update) -> None:
        if len(self._backlog) < MAX_BACKLOG or update.best_solution is not None:
            self._backlog.append(update)

    def take(self) -> Progress:
        entries = []
        for _ in range(len(self._backlog)):
            update = self._backlog.popleft()
            if news := self._news_in(update) if self._resuming else update:
                self._latest = replace(news, sequence=self._latest.sequence + 1)
                body = to_message(self._latest, run_pb2.Update).SerializeToString()
                entries.append(Entry(self._latest.sequence, news.best_solution is not None, body))
        self._latest = replace(self._latest, best_solution=None, best_values=None, tree=None)
        return Progress(entries, to_message(self._latest, run_pb2.Update).SerializeToString())

    def _news_in(self, update: Update) -> Update | None:
        latest = self._latest
        if update.best_solution is not None:
            self._improvement = update
        if update.evaluations < latest.evaluations:
            return None if update.notice == latest.notice else replace(latest, notice=update.notice)
        self._resuming = False
        best = (update.best_fitness, update.best_violation)
        new = (
            Update() if best == (latest.best_fitness, latest.best_violation) else self._improvement
        )
        return replace(update, best_solution=new.best_solution, best_values=new.best_values)

    def _keep_sending(self) -> None:
        while not self._closed.wait(SEND_SECONDS):
            if self._backlog:
                self._send(self.take())  # even if empty: it shows that the search is alive
