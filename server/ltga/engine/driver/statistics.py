"""A population's mean fitness and diversity."""

import math

import numpy as np

from ltga.engine.kernels.arrays import Bytes, Ints
from ltga.engine.kernels.compile import kernel
from ltga.engine.search.population import Population

MOST_MEMBERS = 1024  # Past these, an even sample stands for the whole.
MOST_VARIABLES = 1024


def mean_value(population: Population) -> float | None:
    sample = population.fitness[: len(population) : -(-len(population) // MOST_MEMBERS)]
    values = sample[np.isfinite(sample).all(axis=1), 1]
    return math.fsum((values / len(values)).tolist()) if len(values) else None


def diversity(population: Population, sizes: Ints) -> float:
    return _diversity(population.solutions, sizes, np.zeros(256, np.int32))


@kernel
def _diversity(solutions: Bytes, sizes: Ints, counts: Ints) -> float:
    """How often two members differ in a variable, as a share of how often random ones do."""
    rows = range(0, len(solutions), -(-len(solutions) // MOST_MEMBERS))
    total, variables = 0.0, 0
    for variable in range(0, len(sizes), -(-len(sizes) // MOST_VARIABLES)):
        if sizes[variable] > 1:
            for row in rows:
                counts[solutions[row, variable]] += 1
            alike = 0.0
            for value in range(sizes[variable]):
                alike += (counts[value] / len(rows)) ** 2
                counts[value] = 0
            total += (1 - alike) / (1 - 1 / sizes[variable])
            variables += 1
    return min(max(total / max(variables, 1), 0.0), 1.0)
