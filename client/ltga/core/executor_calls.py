"""Calls of a user's function on a `concurrent.futures` executor."""

import contextvars
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from typing import Any

from ltga.core.dispatch.batch import Batch, Blame, Fault
from ltga.core.errors import LtgaError
from ltga.core.evaluator import BATCH_PARALLELISM, Answers
from ltga.core.function import UserFunction
from ltga.core.limits import MAX_PARALLELISM
from ltga.core.text import describe


class ExecutorCalls:
    """Whoever waits for one calls `poll` now and then."""

    keeps_deadline = False

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        # The interface has no way to ask, but the standard library's executors can tell.
        self.workers: int | None = getattr(executor, "_max_workers", None)
        self._context = contextvars.copy_context()

    @property
    def capacity(self) -> int | None:
        """How many to have out at once, so that none spends its deadline in a queue."""
        return self.workers

    def start(self, function: UserFunction, batch: Batch) -> Future[Answers]:
        call = function.evaluate, batch.ids, batch.candidates
        if isinstance(self._executor, ThreadPoolExecutor):
            # The caller's decimal precision and np.seterr are part of the function's answer.
            return self._submit(self._context.copy().run, *call)
        return self._submit(*call)

    def poll(self) -> None:
        """Raises LtgaError if no answer can ever come."""

    def _submit(self, call: Callable[..., Answers], *arguments: Any) -> Future[Answers]:
        try:
            return self._executor.submit(call, *arguments)
        except Exception as error:
            raise LtgaError(f"the executor takes no work: {describe(error)}") from error

    def outcome(self, future: Future[Answers]) -> Answers:
        """The function's own exceptions are in the answers, so any other is the executor's."""
        try:
            error = future.exception()
        except CancelledError:
            self.poll()
            raise Fault("the executor cancelled the call", Blame.LOST) from None
        if isinstance(error, BrokenExecutor):
            raise LtgaError(f"the executor is broken: {describe(error)}") from error
        if error:
            raise error if isinstance(error, Fault) else Fault(describe(error))
        return future.result()


def default_parallelism(executor: Executor) -> int:
    """Two lanes keep a worker busy. Only a declared size counts, as lanes steer the search."""
    workers = ExecutorCalls(executor).workers or 0
    return min(max(2 * workers, BATCH_PARALLELISM), MAX_PARALLELISM)
