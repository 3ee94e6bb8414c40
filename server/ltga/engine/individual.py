"""A solution with its fitness, as the search sees it."""

import math
from typing import NamedTuple

from ltga.engine.kernels.arrays import Bytes, Doubles

# The negated constraint violation, then the value signed for maximising: the greater tuple wins.
Fitness = tuple[float, float]
FAILED: Fitness = (-math.inf, -math.inf)


class Individual(NamedTuple):
    solution: Bytes
    fitness: Fitness


class Cohort(NamedTuple):
    """Individuals for one kernel to work through, as a call costs more than a small job does."""

    solutions: Bytes
    fitness: Doubles


def fitness_of(value: float, violation: float, sign: float) -> Fitness:
    if not (math.isfinite(value) and math.isfinite(violation)):
        return FAILED
    return (-violation if violation > 0 else 0.0, value * sign)


def rounding_of(total: float) -> float:
    """How far a sum may be off, but never so far that a whole number passes for the next."""
    return min(abs(total) * 1e-12, 0.25)


def not_finite(value: float, violation: float) -> str:
    if math.isfinite(value):
        return f"the violation was {violation}"
    return f"the fitness was {value}"
