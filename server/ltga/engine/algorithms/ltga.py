"""The linkage tree genetic algorithm, as in Pelikan, Hauschild and Thierens (2011)."""

from dataclasses import dataclass

import numpy as np

from ltga.core.parameter import Scalar
from ltga.core.result import StopReason
from ltga.engine.accounts.individual import Cohort, Individual
from ltga.engine.algorithms.cohorts import evaluated, revise
from ltga.engine.algorithms.single_population import DEFAULT_POPULATION, SinglePopulation
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.linkage.tree import Masks
from ltga.engine.search.population import Population
from ltga.engine.search.search import Search

_CELLS_AT_ONCE = 2**16


@dataclass
class Ltga(SinglePopulation):
    name = "ltga"
    is_generational = True

    @staticmethod
    def own_settings(variables: int) -> dict[str, Scalar]:
        return {"population": DEFAULT_POPULATION, "local_search": True}

    @staticmethod
    def default_generations(variables: int) -> int:
        return variables

    def advance(self, search: Search) -> None:
        if self.population is None:
            self.population = _initial_population(search, self.starts)
        elif self.population.converged:
            search.ledger.stop(StopReason.CONVERGED)
        else:
            self.population = _next_generation(search, self.population)
            search.ledger.end_generation()


def balanced_solutions(search: Search, count: int) -> Bytes:
    """Each variable takes each of its values as nearly equally often as can be."""
    solutions = np.empty((count, len(search.sizes)), np.uint8)
    before = search.random_solution()[: len(search.sizes)]
    step = max(_CELLS_AT_ONCE // len(search.sizes), 1)
    for first in range(0, count, step):
        rows = np.arange(first, min(first + step, count))
        solutions[rows] = (before + 1 + rows[:, np.newaxis]) % search.sizes
        search.context.clock.poll()
    return search.variables.codec.widened(search.random.permuted(solutions, axis=0, out=solutions))


def _initial_population(search: Search, starts: list[Individual]) -> Population:
    assert search.settings.population
    solutions = balanced_solutions(search, search.settings.population)
    population = evaluated(search, solutions, starts)
    if search.settings.local_search:
        everyone = np.arange(len(population))
        revise(search, population, everyone, lambda lane, cohort: lane.climb_steepest(cohort))
    return population


def _next_generation(search: Search, parents: Population) -> Population:
    masks = search.linkage.learn(parents.solutions, search.random).smallest_first(search.random)
    offspring = [_cross_pairs(search, parents, masks), _cross_pairs(search, parents, masks)]
    if len(parents) % 2:  # Two rounds leave an odd population one short.
        offspring.append(parents.cohort(search.random.integers(len(parents), size=1)))
    return Population.joined(*offspring)


def _cross_pairs(search: Search, parents: Population, masks: Masks) -> Cohort:
    """Shuffles the parents into pairs. Each gives one child, and keeps its own changes."""
    paired = search.random.permutation(len(parents))[: len(parents) // 2 * 2]
    revise(search, parents, paired, lambda lane, pairs: lane.exchange(pairs, masks), together=2)
    return parents.cohort(parents.fitter_of(paired[::2], paired[1::2]))
