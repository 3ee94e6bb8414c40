"""Calling a user's Python function: what it is given, and what it may answer."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer, Answers
from ltga.core.problem import Problem
from ltga.core.text import describe
from ltga.core.variables import Solution, Variables


def read_fitness(answer: Any) -> tuple[float, float]:
    """From a number, a (fitness, violation) pair, or a dict with those two keys."""
    match answer:
        case float() | int():
            return float(answer), 0.0
        case {"error": error} if error:
            raise ValueError(error)
        case {"fitness": value}:
            # A misspelt violation must not pass for none.
            for key in answer.keys() - {"fitness", "violation", "error"}:
                raise ValueError(f"an answer has fitness, violation or error, not {key!r:.80}")
            return float(value), float(answer.get("violation", 0.0))
        case [value, violation]:
            return float(value), float(violation)
        case None | str() | bytes() | list() | tuple() | dict():
            raise TypeError(f"expected a fitness or (fitness, violation), not {answer!r:.80}")
    return float(answer), 0.0


@dataclass(frozen=True)
class UserFunction:
    """An exception in the function is a failed evaluation, with the exception as its text."""

    function: Callable[..., Any]
    variables: Variables
    batch: bool = False

    @classmethod
    def of(cls, problem: Problem) -> "UserFunction":
        if problem.function is None:
            raise SpecError("only a function can be evaluated this way, and this problem has none")
        if problem.batch or not hasattr(problem.function, "py_func"):
            return cls(problem.function, problem.variables, problem.batch)
        return cls(partial(_call_njit, problem), problem.variables)

    def evaluate_one(self, candidate: Solution) -> Answer:
        """For a function that is not `batch`."""
        named = self.variables.named
        given = (
            self.variables.values_of(candidate.tolist()) if named else candidate.astype(np.int64)
        )
        try:
            value, violation = read_fitness(self.function(given))
        except Exception as error:
            return math.nan, 0.0, describe(error)
        return value, violation, ""

    def evaluate(self, ids: NDArray[np.int64], candidates: NDArray[np.uint8]) -> Answers:
        if self.batch:
            return self._evaluate_together(ids, candidates)
        return Answers.of(ids, map(self.evaluate_one, candidates))

    def _evaluate_together(self, ids: NDArray[np.int64], candidates: NDArray[np.uint8]) -> Answers:
        named = self.variables.named
        rows = map(self.variables.values_of, candidates.tolist()) if named else None
        try:
            answer = self.function(candidates.astype(np.int64) if rows is None else list(rows))
            return Answers(ids, *_read_batch(answer, len(ids)))
        except Exception as error:
            if len(ids) == 1:
                return Answers.of(ids, [(math.nan, 0.0, describe(error))])
        # One bad candidate must not fail the others, whose company is a matter of timing.
        alone = (self.evaluate(*row) for row in zip(ids[:, None], candidates[:, None], strict=True))
        return Answers.of(ids, (answers.one_by_one()[0][1] for answers in alone))


def takes_data(function: Any) -> bool:
    """Whether an njit function takes the problem's `integers` and `reals` too."""
    return bool(function.__code__.co_argcount - len(function.py_func.__defaults__ or ()) == 3)


def _call_njit(problem: Problem, candidate: Any) -> Any:
    """It takes positions, even of named variables."""
    function: Any = problem.function
    solution = problem.variables.solution_of(candidate) if problem.variables.named else candidate
    if takes_data(function):
        return function(solution.astype(np.uint8), problem.integers, problem.reals)
    return function(solution.astype(np.int64))


def _read_batch(answer: Any, count: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    paired = isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) == 1
    values, violations = answer if paired else (answer, np.zeros(count))
    values, violations = np.array(values, np.float64), np.array(violations, np.float64)
    if values.shape != (count,) or violations.shape != (count,):
        raise ValueError(
            f"expected {count} fitness values, or a tuple of those and {count} violations, "
            f"not the shape {values.shape}"
        )
    return values, violations
