"""Terms, in each form that the search needs them."""

import math
from functools import cached_property

import numpy as np

from ltga.core.terms import Terms
from ltga.engine.additive.anneal import Replicas
from ltga.engine.additive.landscape import build_landscape
from ltga.engine.additive.quadratic import Couplings, couplings_of
from ltga.engine.additive.whole import pack, sum_terms
from ltga.engine.individual import Fitness, fitness_of
from ltga.engine.kernels.arrays import Bytes, Ints, read_only

LOWEST_SCORE, HIGHEST_SCORE = -(2**63), 2**63 - 1


class Objective:
    def __init__(self, terms: Terms, sizes: Ints, sign: float) -> None:
        self.landscape, self.scoring = build_landscape(terms, sizes, sign)
        self.best_score = LOWEST_SCORE  # of all that were offered to the ledger
        self._program = pack(terms)
        self._sign = sign

    def fitness(self, solution: Bytes) -> Fitness:
        """A whole evaluation in the user's own numbers, which is all that is ever reported."""
        return fitness_of(*sum_terms(read_only(solution), *self._program), self._sign)

    def score_near(self, goal: Fitness) -> int:
        """No solution that reaches the goal scores below this, for all the rounding."""
        score = goal[1] * self.scoring.scale
        if not math.isfinite(score):
            return HIGHEST_SCORE
        return int(np.clip(score, -(2.0**62), 2.0**62)) - len(self.landscape.bases)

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
