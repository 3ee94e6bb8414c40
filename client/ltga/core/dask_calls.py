"""Calls on Dask's executor, whose workers come and go, and which has a queue that others share."""

import contextlib
import math
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from dataclasses import dataclass
from typing import Any

from ltga.core.dask_client import check_scheduler, thread_count
from ltga.core.dispatch.batch import Batch, Fault, overrun
from ltga.core.evaluator import Answers
from ltga.core.executor_calls import ExecutorCalls
from ltga.core.function import UserFunction

RECOUNT_SECONDS = 0.5
TOPIC = "ltga-call-began"


@dataclass
class _TimedCall:
    batch: Batch
    answer: Future[Answers]
    deadline: float = math.inf


# By the token that a worker announces. A Dask client has one handler for a topic, whatever the
# number of runs that use it.
_timed: dict[str, _TimedCall] = {}


class DaskCalls(ExecutorCalls):
    """A deadline runs from when a worker says that it has begun the call."""

    keeps_deadline = True

    def __init__(self, executor: Any) -> None:
        super().__init__(executor)
        self._client = executor._client
        self.workers = thread_count(self._client)
        self._counted = time.monotonic()
        self._client.subscribe_topic(TOPIC, _start_clock)

    @property
    def capacity(self) -> int | None:
        """One call more than the cluster has threads shows an adaptive one that it should grow."""
        return self.workers + 1 if self.workers else None

    def start(self, function: UserFunction, batch: Batch) -> Future[Answers]:
        check_scheduler(self._client)
        answer: Future[Answers] = Future()
        token = uuid.uuid4().hex if batch.timeout else ""
        if token:
            _timed[token] = _TimedCall(batch, answer)
            answer.add_done_callback(lambda _: _timed.pop(token))
        call = self._submit(_announced, token, function.evaluate, batch.ids, batch.candidates)

        def withdraw(_: object) -> None:
            # Not one that overran: the scheduler would take its worker for free.
            if answer.cancelled() and self._client.status == "running":
                call.cancel()

        answer.add_done_callback(withdraw)
        call.add_done_callback(lambda _: _pass_on(call, answer))
        return answer

    def poll(self) -> None:
        check_scheduler(self._client)
        now = time.monotonic()
        for call in list(_timed.values()):
            if now > call.deadline:
                _expire(call)
        if now - self._counted > RECOUNT_SECONDS:
            self._counted = now
            self._client.loop.add_callback(self._recount)

    async def _recount(self) -> None:
        """On the client's own loop, so that a slow scheduler holds up no search."""
        with contextlib.suppress(Exception):  # `poll` reports a lost scheduler
            self.workers = sum((await self._client.nthreads()).values())


def _announced(token: str, call: Callable[..., Answers], *arguments: Any) -> Answers:
    if token:
        from distributed import get_client

        get_client().log_event(TOPIC, token)
    return call(*arguments)


def _start_clock(event: tuple[float, str]) -> None:
    if call := _timed.get(event[1]):
        call.deadline = time.monotonic() + (call.batch.timeout or math.inf)


def _pass_on(call: Future[Answers], answer: Future[Answers]) -> None:
    with contextlib.suppress(InvalidStateError):  # it has expired, or is no longer wanted
        if call.cancelled():
            answer.cancel()
        elif error := call.exception():
            answer.set_exception(error)
        else:
            answer.set_result(call.result())


def _expire(call: _TimedCall) -> None:
    with contextlib.suppress(InvalidStateError):  # it has just been answered
        try:
            call.answer.set_result(overrun(call.batch))
        except Fault as fault:
            call.answer.set_exception(fault)
