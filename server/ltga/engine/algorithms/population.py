"""Solutions in the rows of one array, with their fitness."""

from __future__ import annotations

import heapq
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ltga.engine.individual import FAILED, Individual
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.lanes.lane import Lane
from ltga.engine.search import Search


@dataclass
class Population:
    rows: Bytes  # with room to grow
    fitness: list[tuple[float, float]]

    @classmethod
    def of(cls, individuals: list[Individual]) -> Population:
        solutions, fitness = zip(*individuals, strict=True)
        return cls(np.array(solutions), list(fitness))

    @classmethod
    def initial(cls, search: Search, solutions: Bytes, starts: list[Individual]) -> Population:
        """Evaluates the solutions, with warm starts in place of the first."""
        population = cls(solutions, [FAILED] * len(solutions))
        for member, start in enumerate(starts[: len(solutions)]):
            population[member] = start

        def evaluate(member: int, lane: Lane[Any]) -> None:
            individual = lane.evaluate(solutions[member])
            population[member] = individual if individual.fitness > FAILED else search.fresh(lane)

        search.each(partial(evaluate, member) for member in range(len(starts), len(solutions)))
        return population

    @property
    def solutions(self) -> Bytes:
        return self.rows[: len(self)]

    @property
    def converged(self) -> bool:
        return bool((self.solutions == self.rows[0]).all())

    def __len__(self) -> int:
        return len(self.fitness)

    def __getitem__(self, member: int) -> Individual:
        return Individual(self.rows[member], self.fitness[member])

    def __setitem__(self, member: int, individual: Individual) -> None:
        self.rows[member], self.fitness[member] = individual

    def fittest(self, count: int) -> list[Individual]:
        members = heapq.nlargest(count, range(len(self)), key=self.fitness.__getitem__)
        return [self[member] for member in members]

    def append(self, individual: Individual) -> None:
        """Leaves the rows before it as they are, for other lanes may be reading them."""
        if len(self) == len(self.rows):
            self.rows = np.concatenate([self.rows, np.zeros_like(self.rows)])
        self.rows[len(self)] = individual.solution
        self.fitness.append(individual.fitness)
