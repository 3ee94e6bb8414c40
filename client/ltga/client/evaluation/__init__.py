"""Being an evaluator: of a server's pool, or of a run in this process."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import partial

from ltga.client.endpoint import Endpoint
from ltga.client.evaluation.backend import Backend, FunctionBackend, close_all
from ltga.client.evaluation.command import Command
from ltga.client.evaluation.identity import command_identity
from ltga.client.evaluation.pool_evaluators import PoolEvaluators
from ltga.core.dispatch.batch import Batch
from ltga.core.dispatch.local import LocalEvaluator
from ltga.core.evaluator import Answers
from ltga.core.executor import calls_on
from ltga.core.function import UserFunction
from ltga.core.variables import Variables

UNKNOWN_EXECUTOR_WORKERS = 32


def serving(
    endpoint: Endpoint, pool: str, function: UserFunction, executor: Executor | None = None
) -> PoolEvaluators:
    """A context in which this process evaluates its caller's runs: on a thread, or an executor."""
    calls = None if executor is None else calls_on(executor)

    def count() -> int:
        if calls is None:
            return 1
        calls.poll()
        return calls.capacity or UNKNOWN_EXECUTOR_WORKERS

    backend = partial(FunctionBackend, function.function, function.batch, calls, function.variables)
    return PoolEvaluators(endpoint, pool, backend, count, own_runs_only=True)


def serving_command(
    endpoint: Endpoint, pool: str, command: Command, workers: int
) -> PoolEvaluators:
    """A context in which copies of a program evaluate the caller's runs in a pool."""
    program = command_identity(command.words)
    return PoolEvaluators(endpoint, pool, command.backend, workers, program, own_runs_only=True)


@contextlib.contextmanager
def command_evaluator(
    command: Command,
    variables: Variables,
    workers: int = 1,
    timeout: float | None = None,
    parallelism: int | None = None,
    objectives: tuple[str, ...] = (),
) -> Iterator[LocalEvaluator]:
    """Copies of a program as the `Evaluator` of a run in this process."""

    def start(program: Backend, batch: Batch) -> Future[Answers]:
        return threads.submit(program.evaluate, batch)

    with contextlib.ExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor(workers))
        # A script is promised one run for each candidate, however slow that is.
        local = LocalEvaluator(
            variables,
            timeout,
            parallelism,
            objectives=objectives,
            second_opinions=not command.per_candidate,
        )
        evaluator = stack.enter_context(local)
        programs: list[Backend] = []
        stack.callback(close_all, programs)
        for _ in range(workers):
            programs.append(program := command.backend())
            evaluator.add_worker(partial(start, program), keeps_deadline=True)
        yield evaluator
