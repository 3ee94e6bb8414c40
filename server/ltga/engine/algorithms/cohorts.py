"""Has the lanes work through a population, a cohort at a time."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from ltga.engine.accounts.individual import FAILED, Cohort, Individual
from ltga.engine.kernels.arrays import Bytes, Longs
from ltga.engine.search.lanes.lane import Lane
from ltga.engine.search.population import Population
from ltga.engine.search.search import Search, Task

Work = Callable[[Lane[Any], Cohort], None]


def revise(
    search: Search, population: Population, members: Longs, work: Work, together: int = 1
) -> None:
    """`work` changes the members. Each so many in a row are kept `together` in one cohort."""

    def task(chosen: Longs, lane: Lane[Any]) -> None:
        cohort = population.cohort(chosen)  # A run that stops midway leaves these as they were.
        work(lane, cohort)
        population.rows[chosen], population.fitness[chosen] = cohort

    def tasks(left: Longs) -> Iterator[Task]:
        while len(left):
            most = min(search.lanes[0].largest_cohort, len(members) // len(search.lanes))
            size = max(most // together, 1) * together
            yield partial(task, left[:size])
            left = left[size:]

    search.each(tasks(members))


def evaluated(search: Search, solutions: Bytes, starts: list[Individual]) -> Population:
    """A first population, with warm starts in place of the first solutions."""
    population = Population(solutions, np.full((len(solutions), 2), FAILED), len(solutions))
    for member, start in enumerate(starts[: len(solutions)]):
        population[member] = start

    def evaluate(lane: Lane[Any], cohort: Cohort) -> None:
        lane.evaluate_each(cohort)
        for member in np.flatnonzero(cohort.fitness[:, 0] == FAILED.feasibility):
            cohort.solutions[member], cohort.fitness[member] = search.fresh(lane)

    revise(search, population, np.arange(len(starts), len(solutions)), evaluate)
    return population
