"""Functions of real, integer and conditional variables, all minimized."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cocoex

from ltga.engine import Integer, Real

DIMENSIONS = 10


@dataclass(frozen=True)
class Task:
    space: dict
    function: Callable[[dict], float]


def _coco(number: int, seed: int) -> Task:
    """Each seed has another instance."""
    suite = cocoex.Suite("bbob-mixint", "instances: 1-15", f"dimensions: {DIMENSIONS}")
    problem = suite.get_problem_by_function_dimension_instance(number, DIMENSIONS, 1 + seed % 15)
    bounds = enumerate(zip(problem.lower_bounds, problem.upper_bounds, strict=True))
    space = {
        f"x{place}": Integer(int(low), int(high))
        if place < problem.number_of_integer_variables
        else Real(float(low), float(high))
        for place, (low, high) in bounds
    }
    # The problem lives only as long as its suite.
    return Task(space, lambda point, suite=suite: float(problem([point[name] for name in space])))


COCO = {f"f{number}": partial(_coco, number) for number in range(1, 25)}
