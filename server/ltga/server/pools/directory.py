"""Pools by name, and the places of evaluators in them."""

import asyncio
import contextlib
import time
import weakref
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ltga.client.errors import StateError
from ltga.client.evaluation.wire import read_outcome
from ltga.core.dispatch.batch import Batch, Blame, Fault
from ltga.core.dispatch.dispatcher import Dispatcher, Worker
from ltga.core.errors import LimitError, SpecError
from ltga.v1 import evaluator_pb2 as api

MAX_EVALUATORS = 4096  # of one pool
MAX_NAME = 200


class Seat:
    """An evaluator's place in a pool, however it is connected."""

    def __init__(self, dispatcher: Dispatcher, **traits: Any) -> None:
        self.batches: asyncio.Queue[Batch] = asyncio.Queue()
        self.worker = Worker(self.batches.put_nowait, **traits)
        self._dispatcher = dispatcher

    def report(self, batch: Batch, response: api.EvaluateResponse) -> None:
        """Raises Fault if the response cannot be an answer to the batch."""
        outcome = read_outcome(response, batch)
        now = time.monotonic()
        if isinstance(outcome, Fault):
            self._dispatcher.fail(self.worker, outcome, now)
        else:
            self._dispatcher.answer(self.worker, outcome, now)
        self._dispatcher.dispatch(now)

    def decline(self) -> None:
        self._dispatcher.decline(self.worker, time.monotonic())


class Directory:
    """The pools by name. One exists for as long as a run or an evaluator uses it."""

    def __init__(self) -> None:
        self.pools: dict[str, Dispatcher] = {}
        self._users: Counter[str] = Counter()
        self._arrivals = weakref.WeakValueDictionary[str, asyncio.Event]()

    def is_empty(self, name: str, owner: str) -> bool:
        """Of evaluators that would take this owner's runs."""
        return name not in self.pools or not self.pools[name].count_for(owner)

    async def wait_for_evaluator(self, name: str, owner: str) -> None:
        while self.is_empty(name, owner):
            await self._arrivals.setdefault(name, asyncio.Event()).wait()

    @contextlib.contextmanager
    def using(self, name: str) -> Iterator[Dispatcher]:
        check_pool_name(name)
        self._users[name] += 1
        try:
            yield self.pools.setdefault(name, Dispatcher())
        finally:
            self._users[name] -= 1
            if not self._users[name]:
                del self._users[name], self.pools[name]

    @contextlib.contextmanager
    def seat(self, pool: str, **traits: Any) -> Iterator[Seat]:
        """`traits` are fields of a `Worker`.

        Leaving hands on the work in hand. A Fault that is raised inside says why.
        """
        with self.using(pool) as dispatcher:
            if len(dispatcher.workers) >= MAX_EVALUATORS:
                raise LimitError(f"a pool takes at most {MAX_EVALUATORS:,} evaluators")
            seat = Seat(dispatcher, **traits)
            _check_program(pool, seat.worker, dispatcher)
            reason = Fault("an evaluator died or left without answering", Blame.LOST)
            dispatcher.join(seat.worker)
            if arrival := self._arrivals.pop(pool, None):
                arrival.set()
            try:
                dispatcher.dispatch(time.monotonic())
                yield seat
            except Fault as fault:
                reason = fault
                raise
            finally:
                dispatcher.leave(seat.worker, reason, time.monotonic())

    def tick(self) -> None:
        now = time.monotonic()
        for dispatcher in self.pools.values():
            if dispatcher.jobs:
                dispatcher.tick(now)


def _check_program(pool: str, worker: Worker, dispatcher: Dispatcher) -> None:
    program = worker.program
    if len(program) > MAX_NAME:
        raise SpecError(f"a program's name has at most {MAX_NAME} characters")
    for other in dispatcher.programs(worker.name) - {program} if program else ():
        raise StateError(
            f"the pool {pool!r} is evaluating the program {other!r}, and this is {program!r}: "
            f"use another pool, or, if the two give the same answers, --program {other!r}"
        )


def check_pool_name(name: str) -> None:
    if not 0 < len(name) <= MAX_NAME:
        raise SpecError(f"pool must be a name of 1 to {MAX_NAME} characters, not {name!r:.80}")
