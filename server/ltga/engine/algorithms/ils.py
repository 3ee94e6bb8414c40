"""Iterated local search, the baseline of Thierens and Bosman's slides."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ltga.engine.algorithms.population import Population
from ltga.engine.individual import Individual
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.lanes.lane import Lane
from ltga.engine.search import Search


@dataclass
class Ils:
    starts: list[Individual]
    population: Population | None = None  # of one

    def advance(self, search: Search) -> None:
        search.each(partial(self._iterate, search) for _ in search.epoch())

    def _iterate(self, search: Search, lane: Lane[Any]) -> None:
        if self.population:
            lane.evaluate(_perturbed(search, self.population[0].solution))
        elif self.starts:
            lane.hold(self.starts.pop(0))
        else:
            search.fresh(lane)
        lane.climb()
        climbed = lane.take()
        if not self.population or climbed.fitness > self.population[0].fitness:
            self.population = Population.of(climbed)
        search.ledger.end_generation()


def _perturbed(search: Search, solution: Bytes) -> Bytes:
    assert search.settings.perturbation
    count = min(search.settings.perturbation, len(solution))
    chosen = search.random.choice(len(solution), count, replace=False)
    sizes, perturbed = search.sizes[chosen], solution.copy()
    steps = 1 + (search.random.random(count) * (sizes - 1)).astype(np.int32)
    perturbed[chosen] = (solution[chosen] + steps) % sizes
    return perturbed
