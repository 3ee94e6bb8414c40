"""The linkage tree genetic algorithm, as in Pelikan, Hauschild and Thierens (2011)."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ltga.core.result import StopReason
from ltga.engine.algorithms.population import Population
from ltga.engine.individual import Individual
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.lanes.lane import Lane
from ltga.engine.linkage.tree import Masks
from ltga.engine.search import Search


@dataclass
class Ltga:
    starts: list[Individual]
    population: Population | None = None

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
    values = search.random_solution().astype(np.int32)
    for solution in solutions:
        solution[:] = values = (values + 1) % search.sizes
        search.track.watch.poll()
    return search.random.permuted(solutions, axis=0, out=solutions)


def _initial_population(search: Search, starts: list[Individual]) -> Population:
    assert search.settings.population
    solutions = balanced_solutions(search, search.settings.population)
    population = Population.initial(search, solutions, starts)

    def climb(member: int, lane: Lane[Any]) -> None:
        lane.hold(population[member])
        lane.climb_steepest()
        population[member] = lane.take()

    if search.settings.local_search:
        search.each(partial(climb, member) for member in range(len(population)))
    return population


def _next_generation(search: Search, parents: Population) -> Population:
    masks = search.linkage.learn(parents.solutions, search.random).smallest_first(search.random)
    offspring = _cross_pairs(search, parents, masks) + _cross_pairs(search, parents, masks)
    if len(parents) % 2:  # Two rounds leave an odd population one short.
        offspring.append(parents[int(search.random.integers(len(parents)))])
    return Population.of(offspring)


def _cross_pairs(search: Search, parents: Population, masks: Masks) -> list[Individual]:
    """Shuffles the parents into pairs. Each gives one child, and keeps its own changes."""
    shuffled = search.random.permutation(len(parents)).tolist()
    children: dict[int, Individual] = {}

    def cross(first: int, second: int, lane: Lane[Any]) -> None:
        parents[first], parents[second] = pair = lane.exchange(
            parents[first], parents[second], masks
        )
        children[first] = max(pair, key=lambda individual: individual.fitness)

    search.each(partial(cross, *pair) for pair in zip(shuffled[::2], shuffled[1::2], strict=False))
    return list(children.values())
