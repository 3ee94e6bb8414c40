"""Solutions in the rows of one array, with their fitness."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ltga.engine.accounts.individual import Cohort, Fitness, Individual
from ltga.engine.kernels.arrays import Bytes, Doubles, Longs

MEMBER_BYTES = 200  # beside its variables


@dataclass
class Population:
    rows: Bytes  # with room to grow
    fitness: Doubles  # beside the rows
    size: int

    @classmethod
    def of(cls, individual: Individual) -> Population:
        return cls(np.array([individual.solution]), np.array([individual.fitness]), 1)

    @classmethod
    def joined(cls, *cohorts: Cohort) -> Population:
        rows, fitness = map(np.concatenate, zip(*cohorts, strict=True))
        return cls(rows, fitness, len(rows))

    @property
    def solutions(self) -> Bytes:
        return self.rows[: self.size]

    @property
    def converged(self) -> bool:
        return bool((self.solutions == self.rows[0]).all())

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, member: int) -> Individual:
        return Individual(self.rows[member], Fitness(*self.fitness[member].tolist()))

    def __setitem__(self, member: int, individual: Individual) -> None:
        self.rows[member], self.fitness[member] = individual

    def cohort(self, members: Longs) -> Cohort:
        """A copy of them."""
        return Cohort(self.rows[members], self.fitness[members])

    def fitter_of(self, first: Longs, second: Longs) -> Longs:
        """Of each pair of members; the first, in a tie."""
        ours, theirs = self.fitness[first].T, self.fitness[second].T
        loses = np.where(ours[0] == theirs[0], ours[1] < theirs[1], ours[0] < theirs[0])
        return np.where(loses, second, first)

    def fittest(self, count: int) -> list[Individual]:
        feasibility, values = self.fitness[: self.size].T
        return [self[member] for member in np.lexsort([-values, -feasibility])[:count]]

    def append(self, individual: Individual) -> None:
        """Leaves the rows before it as they are, for other lanes may be reading them."""
        if self.size == len(self.rows):
            self.rows = np.concatenate([self.rows, np.zeros_like(self.rows)])
            self.fitness = np.concatenate([self.fitness, np.zeros_like(self.fitness)])
        self[self.size] = individual
        self.size += 1
