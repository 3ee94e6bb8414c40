"""A solution with its fitness, as the search sees it."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from ltga.engine.kernels.arrays import Bytes, Doubles


class Fitness(NamedTuple):
    """The greater tuple is the better."""

    feasibility: float  # the constraint violation, negated
    value: float  # signed for maximising


FitnessPair = tuple[float, float]  # a Fitness inside a kernel
FAILED = Fitness(-math.inf, -math.inf)
# From a pair, in a third of the time that calling the class takes.
as_fitness: Callable[[Iterable[float]], Fitness] = partial(tuple.__new__, Fitness)


class Individual(NamedTuple):
    solution: Bytes
    fitness: Fitness


class Cohort(NamedTuple):
    """Individuals for one kernel to work through, as a call costs more than a small task does."""

    solutions: Bytes
    fitness: Doubles  # a row for each


def fitness_of(value: float, violation: float, sign: float) -> Fitness:
    if not (math.isfinite(value) and math.isfinite(violation)):
        return FAILED
    return as_fitness((-violation if violation > 0 else 0.0, value * sign))


def rejection(violation: float) -> Fitness:
    """For a candidate that breaks a known constraint: below any answer, but with a gradient."""
    return Fitness(-math.inf, -violation)


def rounding_of(total: float) -> float:
    """How far a sum may be off, but never so far that a whole number passes for the next."""
    return min(abs(total) * 1e-12, 0.25)
