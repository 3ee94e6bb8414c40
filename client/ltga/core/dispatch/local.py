"""A dispatcher with no server around it, driven by the search's own calls."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, SimpleQueue
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ltga.core.dispatch.batch import Batch, Fault
from ltga.core.dispatch.dispatcher import TICK_SECONDS, Dispatcher, Worker
from ltga.core.dispatch.job import Job
from ltga.core.dispatch.notice import notice
from ltga.core.evaluator import Answers
from ltga.core.variables import Variables


class LocalEvaluator:
    """An `Evaluator` whose workers each turn a batch into a future."""

    def __init__(
        self,
        variables: Variables,
        timeout: float | None,
        parallelism: int | None,
        *,
        objectives: tuple[str, ...] = (),
        second_opinions: bool = True,
    ) -> None:
        self._answers: list[Answers] = []
        self._job = Job(variables, self._answers.append, timeout, parallelism, objectives)
        self._dispatcher = Dispatcher(second_opinions=second_opinions)
        self._dispatcher.open(self._job)
        self._running: set[Future[Answers]] = set()
        self._finished: SimpleQueue[tuple[Worker, Future[Answers], float]] = SimpleQueue()
        self._next_tick = 0.0

    def add_worker(
        self, start: Callable[[Batch], Future[Answers]], *, keeps_deadline: bool = False
    ) -> None:
        def send(batch: Batch) -> None:
            future = start(batch)
            self._running.add(future)
            future.add_done_callback(
                lambda _: self._finished.put((worker, future, time.monotonic()))
            )

        worker = Worker(send, keeps_deadline)
        self._dispatcher.join(worker)

    def submit(self, ids: NDArray[np.int64], candidates: NDArray[np.uint8]) -> None:
        self._dispatcher.submit(self._job, ids, candidates)
        self._advance(0.0)

    def collect(self, timeout: float) -> list[Answers]:
        end = time.monotonic() + timeout
        self._advance(0.0)
        while not self._answers and (left := end - time.monotonic()) > 0:
            self._advance(min(left, TICK_SECONDS))
        answers = self._answers.copy()
        self._answers.clear()
        return answers

    def notice(self) -> str:
        return notice(self._dispatcher, self._job, time.monotonic())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for future in self._running:
            future.cancel()

    def _outcome(self, future: Future[Answers]) -> Answers:
        """Raises Fault if the batch may be tried again, and LtgaError if nothing can be."""
        return future.result()

    def _advance(self, wait: float) -> None:
        try:
            while True:
                self._record(*self._finished.get(timeout=wait))
                wait = 0.0
        except Empty:
            now = time.monotonic()
        if now < self._next_tick:
            self._dispatcher.dispatch(now)
        else:
            self._next_tick = now + TICK_SECONDS
            self._tick(now)

    def _tick(self, now: float) -> None:
        self._dispatcher.tick(now)

    def _record(self, worker: Worker, future: Future[Answers], when: float) -> None:
        self._running.remove(future)
        try:
            self._dispatcher.answer(worker, self._outcome(future), when)
        except Fault as fault:
            self._dispatcher.fail(worker, fault, when)
