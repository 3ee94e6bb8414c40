"""Terms, in each form that the search needs them."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from ltga.core.matrix_terms import MatrixTerms
from ltga.core.terms import Terms
from ltga.engine.accounts.individual import Fitness, fitness_of
from ltga.engine.fitness.terms.landscape import Landscape, tops_of, with_scores
from ltga.engine.fitness.terms.quadratic import Couplings, Replicas, couplings_of
from ltga.engine.fitness.terms.scoring import build_landscape
from ltga.engine.fitness.terms.whole import pack, sum_each, sum_pairs, sum_terms
from ltga.engine.kernels.arrays import Bytes, Doubles, Ints, Longs, read_only

LOWEST_SCORE, HIGHEST_SCORE = -(2**63), 2**63 - 1

Derived = TypeVar("Derived")


class Objective:
    def __init__(self, terms: Terms, sizes: Ints, sign: float) -> None:
        self.terms, self.sign = terms, sign
        self.landscape, self.scoring = build_landscape(terms, sizes, sign)
        # Of all that were offered to the ledger, the best score and what has it.
        self.best_score, self.best_solution = LOWEST_SCORE, np.zeros(len(sizes), np.uint8)
        self._pairs: Doubles | None = None
        if isinstance(terms, MatrixTerms):
            terms, self._pairs = (
                (terms.rest, terms.pairs) if terms.is_exact else (terms.listed, None)
            )
        self._program = pack(terms)
        self._derived: dict[object, Any] = {}

    def derived(self, make: "Callable[[Objective], Derived]") -> Derived:
        """A tactic's own form of the terms, made once. It is no state, so no snapshot holds it."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return cast(Derived, self._derived[make])

    def fitness(self, solution: Bytes) -> Fitness:
        """A whole evaluation in the user's own numbers, which is all that is ever reported."""
        value, violation = sum_terms(read_only(solution), *self._program)
        if self._pairs is not None:
            value += sum_pairs(read_only(solution), self._pairs, np.zeros(len(solution)))
        return fitness_of(value, violation, self.sign)

    def fitness_of_each(self, solutions: Bytes) -> list[Fitness]:
        if self._pairs is not None:
            return list(map(self.fitness, solutions))
        sums = np.empty((len(solutions), 2))
        sum_each(read_only(solutions), *self._program, sums)
        return [fitness_of(value, violation, self.sign) for value, violation in sums.tolist()]

    def score_near(self, goal: Fitness) -> int:
        """No solution that reaches the goal scores below this, for all the rounding."""
        score = goal.value * self.scoring.scale
        if not math.isfinite(score):
            return HIGHEST_SCORE
        rounded = len(self.landscape.bases) + self.landscape.pairs.size
        return int(np.clip(score, -(2.0**62), 2.0**62)) - rounded

    @property
    def has_matrix(self) -> bool:
        return bool(len(self.landscape.pairs))

    @property
    def is_at_bound(self) -> bool:
        """Whether `best_solution` has every term at its best."""
        return not self.has_matrix and self.best_score >= self._bound and self._tells_entries_apart

    @cached_property
    def _bound(self) -> int:
        return int(tops_of(self.landscape).sum())

    @cached_property
    def _tells_entries_apart(self) -> bool:
        """Rounding never swaps two entries, but it can give them one score."""
        if self.scoring.is_exact:
            return True
        values = self._values[0] if self.is_constrained else self.landscape.scores
        rounded = (self.terms.values, values), (self.terms.violations, self.scoring.steps)
        return all(len(np.unique(given)) <= max(len(np.unique(to)), 1) for given, to in rounded)

    @property
    def is_constrained(self) -> bool:
        return bool(len(self.scoring.steps))

    def relaxed(self, strictness: float) -> tuple[Landscape, Replicas | None]:
        """With the least violation costing only so many typical values."""
        values, unit = self._values
        scores = values - self.scoring.steps * int(strictness * unit)
        landscape = with_scores(self.landscape, scores)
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
