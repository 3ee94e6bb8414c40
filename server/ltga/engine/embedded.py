"""The embedded call."""

import logging
from concurrent.futures import Executor
from contextlib import ExitStack
from os import PathLike
from typing import Any

from ltga.core.as_problem import as_problem, with_objectives
from ltga.core.errors import SpecError
from ltga.core.evaluator import Evaluator
from ltga.core.executor_calls import default_parallelism
from ltga.core.function import UserFunction
from ltga.core.listeners import OnUpdate, as_listener
from ltga.core.result import Result
from ltga.core.settings import Settings


def solve(
    problem: Any,
    *,
    variables: Any = None,
    constraints: Any = None,
    batch: bool = False,
    executor: Executor | None = None,
    on_update: OnUpdate = None,
    checkpoint: str | PathLike[str] | None = None,
    **settings: Any,
) -> Result:
    """Optimizes a problem, a dimod model, or a function of `variables`.

    The other keywords are the fields of `Settings`. Ctrl-C gives the best so far.
    """
    from ltga.engine.driver.run import run  # and with it numba, which takes a while

    problem = as_problem(problem, variables=variables, batch=batch, constraints=constraints)
    if executor is not None and settings.get("parallelism") is None:
        settings["parallelism"] = default_parallelism(executor)
    problem, parsed = with_objectives(problem, Settings.from_keywords(**settings))
    with ExitStack() as stack:
        evaluator: Evaluator | None = None
        if executor is not None:
            from ltga.core.executor import ExecutorEvaluator

            if problem.function is None:
                raise SpecError("executor goes with a function; for terms, set threads")
            evaluator = stack.enter_context(
                ExecutorEvaluator(
                    UserFunction.of(problem),
                    executor,
                    parsed.evaluation_timeout,
                    parsed.parallelism,
                )
            )
        listener = as_listener(on_update)
        result = run(
            problem, parsed, evaluator=evaluator, on_update=listener, checkpoint=checkpoint
        )
    if result.notice:
        logging.getLogger("ltga.engine").warning("%s", result.notice)
    return result
