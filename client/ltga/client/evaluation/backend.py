"""What does an evaluator's work."""

import contextvars
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from ltga.core.dispatch.batch import Batch, Blame, Fault
from ltga.core.evaluator import Answers
from ltga.core.executor_calls import ExecutorCalls
from ltga.core.function import UserFunction
from ltga.core.text import describe
from ltga.core.variables import Variables

POLL_SECONDS = 0.1


class Backend(Protocol):
    keeps_deadline: bool

    def wait_until_ready(self) -> None:
        """Raises LtgaError if it never will be."""

    def evaluate(self, batch: Batch) -> Answers:
        """Raises Fault if the batch may be tried again, and LtgaError if nothing can be."""

    def close(self) -> None:
        """Called from another thread, perhaps during `evaluate`."""


class FunctionBackend:
    """A function of this process, called directly or through an executor."""

    def __init__(
        self,
        function: Callable[..., Any],
        batch: bool,
        calls: ExecutorCalls | None,
        variables: Variables | None = None,
    ) -> None:
        """`variables` have the caller's own names and objects, which a server knows as JSON."""
        self._variables = variables if variables and not variables.are_plain else None
        self.keeps_deadline = bool(calls and calls.keeps_deadline)
        self._function = function
        self._batch = batch
        self._calls = calls
        self._context = contextvars.copy_context()  # such as the caller's decimal precision
        self._future: Future[Answers] = Future()

    def wait_until_ready(self) -> None:
        pass

    def evaluate(self, batch: Batch) -> Answers:
        if self._variables:
            batch = batch.in_terms_of(self._variables)
        function = UserFunction(self._function, batch.variables, self._batch, batch.objectives)
        if self._calls is not None:
            done = threading.Event()
            self._future = self._calls.start(function, batch)
            self._future.add_done_callback(lambda _: done.set())
            while not done.wait(POLL_SECONDS):
                self._calls.poll()
            return self._calls.outcome(self._future)
        try:
            return self._context.run(function.evaluate, batch.ids, batch.candidates)
        except BaseException as error:  # such as SystemExit, which would end this thread unseen
            raise Fault(describe(error), Blame.CRASHED) from error

    def close(self) -> None:
        self._future.cancel()


def close_all(backends: Sequence[Backend]) -> None:
    """Side by side, as each may wait a moment for its process."""
    with ThreadPoolExecutor(max(1, len(backends))) as threads:
        list(threads.map(lambda backend: backend.close(), backends))
