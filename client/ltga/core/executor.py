"""Evaluating a Python function on a `concurrent.futures` executor."""

from concurrent.futures import Executor, Future
from functools import partial

from ltga.core.dask_calls import DaskCalls
from ltga.core.dispatch.local import LocalEvaluator
from ltga.core.errors import SpecError
from ltga.core.evaluator import Answers
from ltga.core.executor_calls import ExecutorCalls
from ltga.core.function import UserFunction
from ltga.core.limits import MAX_PARALLELISM


class ExecutorEvaluator(LocalEvaluator):
    """On exit it cancels the calls that have not begun, and leaves the executor running."""

    def __init__(
        self,
        function: UserFunction,
        executor: Executor,
        timeout: float | None = None,
        parallelism: int | None = None,
    ) -> None:
        self._calls = calls_on(executor)
        self._start = partial(self._calls.start, function)
        count = self._calls.capacity
        lanes = parallelism if count else None  # without a count, nobody can be called idle
        # An executor cannot stop a call, so a copy of one that hangs would cost a second worker.
        super().__init__(
            function.variables,
            timeout,
            lanes,
            objectives=function.objectives,
            second_opinions=False,
        )
        self._grow_to(count or parallelism or MAX_PARALLELISM)

    def _grow_to(self, count: int) -> None:
        for _ in range(count - len(self._dispatcher.workers)):
            self.add_worker(self._start, keeps_deadline=self._calls.keeps_deadline)

    def _tick(self, now: float) -> None:
        self._calls.poll()
        self._grow_to(self._calls.capacity or 0)
        super()._tick(now)

    def _outcome(self, future: Future[Answers]) -> Answers:
        return self._calls.outcome(future)


def calls_on(executor: Executor) -> ExecutorCalls:
    if not callable(getattr(executor, "submit", None)):
        raise SpecError(f"executor must be a concurrent.futures executor, not {executor!r:.80}")
    is_dask = hasattr(getattr(executor, "_client", None), "subscribe_topic")
    return DaskCalls(executor) if is_dask else ExecutorCalls(executor)
