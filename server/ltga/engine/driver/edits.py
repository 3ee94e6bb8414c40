"""An edit to a function may have mended a crash, or made all of a checkpoint's answers wrong."""

import inspect
import logging
from pathlib import Path
from typing import Any

import numpy as np

from ltga.core.errors import SpecError
from ltga.core.evaluator import Answers, Evaluator
from ltga.core.function import UserFunction
from ltga.core.problem import Problem
from ltga.engine.accounts.clock import POLL_SECONDS
from ltga.engine.accounts.individual import Individual, fitness_of, rounding_of
from ltga.engine.driver.identity import digest
from ltga.engine.driver.setup import Setup
from ltga.engine.kernels.arrays import Bytes


def edition_of(problem: Problem) -> bytes:
    """It changes with the function's own body, under any decorators."""
    function = problem.function and inspect.unwrap(problem.function)
    return digest(_plain(getattr(function, "__code__", None))).encode()


def confirm(best: Individual, setup: Setup, evaluator: Evaluator | None, file: Path) -> None:
    """Refuses the checkpoint if its best has another fitness now."""
    if not (setup.settings.noisy or _was_stated(best.solution, setup)):
        _check(best, setup, evaluator, file)
    logging.getLogger("ltga.engine").warning(
        "the function was edited since the checkpoint %s was written, whose answers are used "
        "again; name a new file if the edit changed any",
        file,
    )


def _check(best: Individual, setup: Setup, evaluator: Evaluator | None, file: Path) -> None:
    [answer] = _evaluate(best.solution, setup, evaluator).each()
    value, violation, error = answer.value, answer.violation, answer.error
    parts = zip(fitness_of(value, violation, setup.sign), best.fitness, strict=True)
    if any(abs(fresh - saved) > rounding_of(saved) for fresh, saved in parts):
        now = error or f"{value:.15g}" + f" with the violation {violation:g}" * (violation > 0)
        raise SpecError(
            f"the function has changed since the checkpoint {file} was written: its best had the "
            f"fitness {best.fitness.value * setup.sign + 0.0:.15g}, and now gives {now}; undo the "
            "change, or name a new file"
        )


def _plain(constant: Any) -> Any:
    """The same in every process, which a set's order is not."""
    if inspect.iscode(constant):
        return [constant.co_code, constant.co_names, *map(_plain, constant.co_consts)]
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else repr(constant)


def _was_stated(solution: Bytes, setup: Setup) -> bool:
    """Its fitness is then the user's word, and no answer of the function."""
    stated = (start.solution for start in setup.settings.warm_start if start.fitness is not None)
    return any((solution == setup.problem.variables.solution_of(one)).all() for one in stated)


def _evaluate(solution: Bytes, setup: Setup, evaluator: Evaluator | None) -> Answers:
    batch = np.zeros(1, np.int64), np.array([solution])
    if evaluator is None:
        return UserFunction.of(setup.problem).evaluate(*batch)
    evaluator.submit(*batch)
    while not (answers := evaluator.collect(POLL_SECONDS)):
        pass
    return answers[0]
