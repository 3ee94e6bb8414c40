"""Evaluating a Python function on a `concurrent.futures` executor."""

from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future

from ltga.core.dispatch.batch import Batch, Blame, Fault
from ltga.core.dispatch.local import LocalEvaluator
from ltga.core.errors import LtgaError, SpecError
from ltga.core.evaluator import Answers
from ltga.core.function import UserFunction
from ltga.core.limits import MAX_PARALLELISM
from ltga.core.text import describe


class ExecutorEvaluator(LocalEvaluator):
    """On exit it cancels the calls that have not begun, and leaves the executor running."""

    def __init__(
        self,
        function: UserFunction,
        executor: Executor,
        timeout: float | None = None,
        parallelism: int | None = None,
    ) -> None:
        count = worker_count(executor)
        lanes = parallelism if count else None  # without a count, nobody can be called idle
        # An executor cannot stop a call, so a copy of one that hangs would cost a second worker.
        super().__init__(function.variables, timeout, lanes, second_opinions=False)
        for _ in range(count or parallelism or MAX_PARALLELISM):
            self.add_worker(lambda batch: start(executor, function, batch))

    def _outcome(self, future: Future[Answers]) -> Answers:
        return outcome(future)


def worker_count(executor: Executor) -> int | None:
    """With no more calls out than this, none spends its deadline in the executor's queue.

    The interface has no way to ask, but the standard library's executors and Dask's can tell.
    """
    if not callable(getattr(executor, "submit", None)):
        raise SpecError(f"executor must be a concurrent.futures executor, not {executor!r:.80}")
    if dask_client := getattr(executor, "_client", None):
        return sum(getattr(dask_client, "nthreads", dict)().values()) or None
    return getattr(executor, "_max_workers", None)


def start(executor: Executor, function: UserFunction, batch: Batch) -> Future[Answers]:
    try:
        return executor.submit(function.evaluate, batch.ids, batch.candidates)
    except Exception as error:
        raise LtgaError(f"the executor takes no work: {describe(error)}") from error


def outcome(future: Future[Answers]) -> Answers:
    """The function's own exceptions are in the answers, so any other is the executor's."""
    try:
        error = future.exception()
    except CancelledError:
        raise Fault("the executor cancelled the call", Blame.LOST) from None
    if isinstance(error, BrokenExecutor):
        raise LtgaError(f"the executor is broken: {describe(error)}") from error
    if error:
        raise Fault(describe(error))
    return future.result()
