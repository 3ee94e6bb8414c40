"""Terms, in each form that the search needs them."""

import math
from functools import cached_property

import numpy as np

from ltga.core.terms import Terms
from ltga.engine.accounts.individual import Fitness, fitness_of
from ltga.engine.fitness.terms.landscape import Landscape, best_conceivable, build_landscape
from ltga.engine.fitness.terms.quadratic import Couplings, Replicas, couplings_of
from ltga.engine.fitness.terms.whole import pack, sum_each, sum_terms
from ltga.engine.kernels.arrays import Bytes, Ints, Longs, read_only

LOWEST_SCORE, HIGHEST_SCORE = -(2**63), 2**63 - 1

NEGLIGIBLE = 1e-11  # as a share of a fitness


class Objective:
    def __init__(self, terms: Terms, sizes: Ints, sign: float) -> None:
        self.landscape, self.scoring = build_landscape(terms, sizes, sign)
        self.best_score = LOWEST_SCORE  # of all that were offered to the ledger
        self._program = pack(terms)
        self._terms, self._sign = terms, sign

    def fitness(self, solution: Bytes) -> Fitness:
        """A whole evaluation in the user's own numbers, which is all that is ever reported."""
        return fitness_of(*sum_terms(read_only(solution), *self._program), self._sign)

    def fitness_of_each(self, solutions: Bytes) -> list[Fitness]:
        sums = np.empty((len(solutions), 2))
        sum_each(read_only(solutions), *self._program, sums)
        return [fitness_of(value, violation, self._sign) for value, violation in sums.tolist()]

    def score_near(self, goal: Fitness) -> int:
        """No solution that reaches the goal scores below this, for all the rounding."""
        score = goal.value * self.scoring.scale
        if not math.isfinite(score):
            return HIGHEST_SCORE
        return int(np.clip(score, -(2.0**62), 2.0**62)) - len(self.landscape.bases)

    @cached_property
    def bound(self) -> int:
        return best_conceivable(self.landscape)

    def vouches_for(self, fitness: Fitness) -> bool:
        """Whether the best score, if it has this fitness, is the best fitness too."""
        if fitness.feasibility < 0 and not self._has_whole_violations:
            return False  # Their rounding can hide a smaller violation, though never none at all.
        return self.scoring.error <= NEGLIGIBLE * abs(fitness.value) or (
            self.scoring.error
            <= NEGLIGIBLE * np.abs(self._terms.values[self._terms.values != 0]).min()
        )

    @property
    def _has_whole_violations(self) -> bool:
        return np.array_equal(self.scoring.steps, self._terms.violations)

    @property
    def is_constrained(self) -> bool:
        return bool(len(self.scoring.steps))

    def relaxed(self, strictness: float) -> tuple[Landscape, Replicas | None]:
        """With the least violation costing only so many typical values."""
        values, unit = self._values
        scores = values - self.scoring.steps * int(strictness * unit)
        landscape = self.landscape._replace(scores=scores)
        couplings = self.couplings and couplings_of(landscape)
        return landscape, couplings and Replicas.of(couplings)

    def within_reach(self, strictness: float) -> float:
        return min(max(strictness, 0.5), self.scoring.penalty / 2 / self._values[1])

    @cached_property
    def _values(self) -> tuple[Longs, float]:
        """The scores without penalties, and the penalty that makes the least violation typical."""
        steps = self.scoring.steps
        values = self.landscape.scores + steps * self.scoring.penalty
        typical = np.abs(values[values != 0]).mean() if values.any() else self.scoring.penalty / 8
        return values, max(float(typical / steps[steps > 0].min()), 2.0)

    @cached_property
    def couplings(self) -> Couplings | None:
        return couplings_of(self.landscape)

    @cached_property
    def replicas(self) -> Replicas | None:
        return self.couplings and Replicas.of(self.couplings)

    @cached_property
    def mirrored(self) -> bool:
        """Whether flipping every variable leaves the fitness as it is."""
        return self.couplings is not None and not self.couplings.fields.any()
