"""The state that the papers' algorithms have in common."""

from dataclasses import dataclass
from typing import Self

from ltga.engine.accounts.individual import Individual
from ltga.engine.algorithms.algorithm import Algorithm
from ltga.engine.search.population import Population
from ltga.engine.search.search import Search

DEFAULT_POPULATION = 256


@dataclass
class SinglePopulation(Algorithm):
    starts: list[Individual]
    population: Population | None = None

    @classmethod
    def begin(cls, search: Search, starts: list[Individual]) -> Self:
        return cls(starts)

    def populations(self) -> list[Population]:
        return [self.population] if self.population else []
