"""Calling a user's Python function: what it is given, and what becomes of its exceptions."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.answers import read_answer, read_batch
from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer, Answers
from ltga.core.problem import Problem
from ltga.core.text import describe
from ltga.core.variables import Solution, Variables


@dataclass(frozen=True)
class UserFunction:
    """An exception in the function is a failed evaluation, with the exception as its text."""

    function: Callable[..., Any]
    variables: Variables
    batch: bool = False
    objectives: tuple[str, ...] = ()  # their names, if there are several

    @classmethod
    def of(cls, problem: Problem) -> "UserFunction":
        if problem.function is None:
            raise SpecError("only a function can be evaluated this way, and this problem has none")
        function = problem.function
        if hasattr(function, "py_func") and not problem.batch:
            function = partial(_call_njit, replace(problem, constraints=None))
        return cls(function, problem.variables, problem.batch, problem.objectives.names)

    def evaluate_one(self, candidate: Solution) -> Answer:
        """For a function that is not `batch`."""
        named = self.variables.named
        given = (
            self.variables.values_of(candidate.tolist()) if named else candidate.astype(np.int64)
        )
        began = time.perf_counter()
        try:
            answer = read_answer(self.function(given), self.objectives)
        except Exception as error:
            answer = Answer.failure(describe(error))
        answer.duration = time.perf_counter() - began
        return answer

    def evaluate(self, ids: NDArray[np.int64], candidates: NDArray[np.uint8]) -> Answers:
        if self.batch:
            return self._evaluate_together(ids, candidates)
        return Answers.of(ids, map(self.evaluate_one, candidates))

    def _evaluate_together(self, ids: NDArray[np.int64], candidates: NDArray[np.uint8]) -> Answers:
        if len(ids) == len(self.objectives):
            # In a square answer, a row for each candidate looks like one for each objective.
            halves = map(self.evaluate, np.split(ids, [1]), np.split(candidates, [1]))
            return Answers.of(ids, (answer for half in halves for answer in half.each()))
        named = self.variables.named
        rows = map(self.variables.values_of, candidates.tolist()) if named else None
        began = time.perf_counter()
        try:
            answer = self.function(candidates.astype(np.int64) if rows is None else list(rows))
            answers = read_batch(answer, ids, self.objectives)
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
