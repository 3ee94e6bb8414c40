"""Greedy mixing with a random donor for each mask, as in Thierens and Bosman's slides."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ltga.core.parameter import Scalar
from ltga.core.result import StopReason
from ltga.engine.accounts.individual import Individual
from ltga.engine.algorithms.cohorts import evaluated
from ltga.engine.algorithms.single_population import DEFAULT_POPULATION, SinglePopulation
from ltga.engine.search.lanes.lane import Lane
from ltga.engine.search.population import Population
from ltga.engine.search.search import Search

# It takes no ties, so on a plateau its members would stay apart for ever.
STILL_GENERATIONS = 20


@dataclass
class Gom(SinglePopulation):
    name = "gom"
    default_metric = "mutual-information"
    is_generational = True

    still: int = 0  # generations in a row in which no member has gained

    @staticmethod
    def own_settings(variables: int) -> dict[str, Scalar]:
        return {"population": DEFAULT_POPULATION}

    def advance(self, search: Search) -> None:
        if self.population is None:
            assert search.settings.population
            solutions = [search.random_solution() for _ in range(search.settings.population)]
            self.population = evaluated(search, np.array(solutions), self.starts)
        elif self.population.converged or len(search.sizes) == 1:  # One variable has no mask.
            search.ledger.stop(StopReason.CONVERGED)
        elif self.still == STILL_GENERATIONS:
            search.ledger.stop(StopReason.STALLED)
        else:
            before = self.population.fitness.copy()
            _mix(search, self.population)
            self.still = self.still + 1 if (self.population.fitness == before).all() else 0
            search.ledger.end_generation()


def _mix(search: Search, population: Population) -> None:
    """In place, as on the slides. Members that are mixed side by side change together."""
    masks = search.linkage.learn(population.solutions, search.random).top_down()
    mixed: dict[int, Individual] = {}

    def recombine(member: int, lane: Lane[Any]) -> None:
        lane.hold(population[member])
        lane.donate(masks, population.solutions)
        mixed[member] = lane.take()

    members, lanes = range(len(population)), len(search.lanes)
    for first in members[::lanes]:
        search.each(partial(recombine, member) for member in members[first : first + lanes])
        while mixed:
            member, population[member] = mixed.popitem()
