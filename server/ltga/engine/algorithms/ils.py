"""Iterated local search, the baseline of Thierens and Bosman's slides."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ltga.core.parameter import Scalar
from ltga.engine.algorithms.single_population import SinglePopulation
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.search.lanes.lane import Lane
from ltga.engine.search.population import Population
from ltga.engine.search.search import Search

DEFAULT_PERTURBATION = 5


@dataclass
class Ils(SinglePopulation):
    name = "ils"
    builds_trees = False

    @staticmethod
    def own_settings(variables: int) -> dict[str, Scalar]:
        return {"perturbation": min(DEFAULT_PERTURBATION, -(-variables // 3))}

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
    count = min(search.settings.perturbation, len(search.sizes))
    chosen = search.random.choice(len(search.sizes), count, replace=False)
    sizes, perturbed = search.sizes[chosen], solution.copy()
    steps = 1 + (search.random.random(count) * (sizes - 1)).astype(np.int32)
    perturbed[chosen] = (solution[chosen] + steps) % sizes
    return perturbed
