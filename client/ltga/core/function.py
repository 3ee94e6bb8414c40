"""Calling a user's Python function: what it is given, and what it may answer."""

import json
import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer, Answers
from ltga.core.problem import Problem
from ltga.core.text import describe
from ltga.core.variables import Solution, Variables

MAX_EXTRAS_BYTES = 2**20
_NUMBERS = float, int, np.integer, np.floating


def read_fitness(answer: Any) -> tuple[float, float]:
    """From a number, a (fitness, violation) pair, or a dict with those two keys."""
    match answer:
        case float() | int():
            return float(answer), 0.0
        case {"error": error} if error:
            raise ValueError(error)
        case {"fitness": value}:
            # A misspelt violation must not pass for none.
            for key in answer.keys() - {"fitness", "violation", "extras", "error"}:
                raise ValueError(
                    f"an answer has fitness, violation, extras or error, not {key!r:.80}"
                )
            return _number(value), _violation(answer.get("violation", 0.0))
        case [value, violation]:
            return _number(value), _violation(violation)
        case [value]:
            return _number(value), 0.0
        case None | str() | bytes() | list() | tuple() | dict():
            raise TypeError(f"expected a fitness or (fitness, violation), not {answer!r:.80}")
    return _number(answer), 0.0


def _number(given: Any) -> float:
    """A model's prediction for one row is an array of one element."""
    if not isinstance(given, np.ndarray):
        return float(given)
    if given.size != 1:
        raise TypeError(f"expected one number, not an array of the shape {given.shape}")
    return float(_numbers(given).item())


def _violation(given: Any) -> float:
    """Of several constraints, only those that are broken count."""
    if isinstance(given, list | tuple | np.ndarray):
        return float(np.maximum(_numbers(given), 0.0).sum())
    return float(given)


def _numbers(given: Any) -> NDArray[np.float64]:
    """A masked entry is NaN, and so a failed evaluation."""
    if isinstance(given, list | tuple) and any(np.ma.isMaskedArray(entry) for entry in given):
        return np.array(list(map(_numbers, given)))
    if np.ma.isMaskedArray(given):
        given = np.ma.filled(given.astype(np.float64), math.nan)
    return np.array(given, np.float64)


def read_answer(answer: Any) -> Answer:
    """From what `read_fitness` takes, where a dict may also have `extras` or an `error`."""
    if isinstance(answer, _NUMBERS):
        return Answer(float(answer))
    if not isinstance(answer, Mapping):
        return Answer(*read_fitness(answer))
    extras = "" if answer.get("extras") is None else write_extras(answer["extras"])
    if error := answer.get("error"):
        return Answer.failure(str(error), extras)
    return Answer(*read_fitness(answer), extras=extras)


def told_answer(given: Any) -> Answer:
    """What a study is told is the caller's own input, so nonsense is refused and not recorded."""
    try:
        return given if isinstance(given, Answer) else read_answer(given)
    except (TypeError, ValueError, OverflowError) as error:
        raise SpecError(f"{error}; a failure is told as NaN or {{'error': text}}") from None


def write_extras(extras: Any) -> str:
    """As JSON. What JSON lacks becomes text, which is better than losing the evaluation."""
    text = json.dumps(_plain(extras), separators=(",", ":"), default=str)
    if len(text) > MAX_EXTRAS_BYTES:
        raise ValueError(f"extras take {len(text):,} bytes, past the limit of {MAX_EXTRAS_BYTES:,}")
    return text


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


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
        return cls(partial(_call_njit, replace(problem, constraints=None)), problem.variables)

    def evaluate_one(self, candidate: Solution) -> Answer:
        """For a function that is not `batch`."""
        named = self.variables.named
        given = (
            self.variables.values_of(candidate.tolist()) if named else candidate.astype(np.int64)
        )
        began = time.perf_counter()
        try:
            answer = read_answer(self.function(given))
        except Exception as error:
            answer = Answer.failure(describe(error))
        answer.duration = time.perf_counter() - began
        return answer

    def evaluate(self, ids: NDArray[np.int64], candidates: NDArray[np.uint8]) -> Answers:
        if self.batch:
            return self._evaluate_together(ids, candidates)
        return Answers.of(ids, map(self.evaluate_one, candidates))

    def _evaluate_together(self, ids: NDArray[np.int64], candidates: NDArray[np.uint8]) -> Answers:
        named = self.variables.named
        rows = map(self.variables.values_of, candidates.tolist()) if named else None
        began = time.perf_counter()
        try:
            answer = self.function(candidates.astype(np.int64) if rows is None else list(rows))
            answers = _read_batch(answer, ids)
        except Exception as error:
            if len(ids) > 1:
                # One bad candidate must not fail the others, whose company is a matter of timing.
                alone = map(self.evaluate, ids[:, None], candidates[:, None])
                return Answers.of(ids, (answers.each()[0] for answers in alone))
            answers = Answers.of(ids, [Answer.failure(describe(error))])
        return answers.timed(time.perf_counter() - began)


def takes_data(function: Any) -> bool:
    """Whether an njit function takes the problem's `integers` and `reals` too."""
    return bool(function.__code__.co_argcount - len(function.py_func.__defaults__ or ()) == 3)


def _call_njit(problem: Problem, candidate: Any) -> Any:
    """It takes positions, even of named variables; or numbers, where any is more than a list."""
    function: Any = problem.function
    variables = problem.variables
    solution = variables.solution_of(candidate) if variables.named else candidate
    if not variables.are_lists:
        given = variables.numbers_of(solution)
    else:
        given = solution.astype(np.uint8 if takes_data(function) else np.int64)
    if takes_data(function):
        return function(given, problem.integers, problem.reals)
    return function(given)


def _read_batch(answer: Any, ids: NDArray[np.int64]) -> Answers:
    count = len(ids)
    if isinstance(answer, list) and any(isinstance(entry, dict) for entry in answer):
        if len(answer) != count:
            raise ValueError(f"expected {count} answers, not {len(answer)}")
        return Answers.of(ids, map(read_answer, answer))
    paired = isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) > 0
    values, violations = answer if paired else (answer, np.zeros(count))
    values, violations = _numbers(values), _numbers(violations)
    if values.shape == (count, 1):
        values = values[:, 0]
    if violations.ndim == 2 and len(violations) == count:
        violations = np.maximum(violations, 0.0).sum(axis=1)
    if values.shape != (count,) or violations.shape != (count,):
        raise ValueError(
            f"expected {count} fitness values, or a tuple of those and {count} violations, "
            f"not the shape {values.shape}"
        )
    return Answers(ids, values, violations)
