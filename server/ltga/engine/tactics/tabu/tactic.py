"""Starts each walk anew, or from the best solution with some of its bits drawn again."""

import math
from typing import Self

import numpy as np

from ltga.core.matrix_terms import MatrixTerms
from ltga.engine.fitness.terms.objective import Objective
from ltga.engine.kernels.arrays import aligned
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.reassigning.suitability import model_of
from ltga.engine.tactics.tabu.walk import BLOCK, LARGEST_ROW, Walker, Weights, narrow, walk
from ltga.engine.tactics.tactic import SPECIALIST, SharedState, Tactic

TENURES = 1 / 200, 1 / 32  # as shares of the bits
REDRAWN = 0.35, 1.0
FIRST_PATIENCE, GROWTH, MOST_PATIENCE = 2.0, 1.1, 100.0  # flips for each bit
FINE_ENOUGH = 2**10  # A typical weight this large loses little by rounding.


class Tabu(Tactic):
    patience: float = FIRST_PATIENCE

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        objective = search.objective
        if not objective or not objective.has_matrix or objective.is_constrained:
            return None
        return cls() if np.diff(objective.landscape.starts).max(initial=0) <= 1 else None

    def weight(self, search: Search) -> float:
        """Between two one-hot solutions, single flips have a penalty to cross."""
        assert search.objective
        return self.share.merit * (1 if search.objective.derived(model_of) else SPECIALIST)

    def step(self, search: Search, lane: TermLane, shared: SharedState) -> None:
        objective, count, best = lane.objective, len(search.sizes), search.ledger.tally.best
        assert best
        weights, scale = objective.derived(_narrowed)
        patience = int(self.patience * count)
        self.patience = min(self.patience * GROWTH, MOST_PATIENCE)
        tenure, redrawn = np.exp(search.random.uniform(*np.log([TENURES, REDRAWN]).T))
        is_redrawn = search.random.random(count) < redrawn
        lane.hold(
            best._replace(solution=np.where(is_redrawn, search.random_solution(), best.solution))
        )
        tenure = 1 + int(tenure * count)
        walker = Walker.on(weights, tenure)
        lane.perform(walk, walker, scale / objective.scoring.scale, tenure, patience)
        lane.hold(best._replace(solution=(walker.best[:count] < 0).astype(np.uint8)))
        lane.climb()
        shared.leave_for_mixing(search, lane)


def _narrowed(objective: Objective) -> tuple[Weights, float]:
    """Weights as 16-bit integers where that loses little or nothing, or else as 32; their scale."""
    terms = objective.terms
    assert isinstance(terms, MatrixTerms)
    count, sample = len(terms.pairs), terms.pairs[:: len(terms.pairs) // 16]
    scale = _power_of_two_within(LARGEST_ROW, terms.row_sums.max())
    short_scale = min(scale, _power_of_two_within(2**15 - 1, max(map(abs, terms.extremes))))
    scaled = np.abs(sample[sample != 0]) * short_scale
    is_short = (scaled == np.rint(scaled)).all() or np.quantile(scaled, 0.25) >= FINE_ENOUGH
    scale, width = short_scale if is_short else scale, -(-count // BLOCK) * BLOCK
    weights = aligned(count * width, np.int16 if is_short else np.int32).reshape(count, width)
    narrow(terms.pairs, objective.sign * scale, weights)
    return weights, scale


def _power_of_two_within(limit: int, largest: float) -> float:
    """The greatest that `largest` can be multiplied by."""
    return math.ldexp(1.0, min(math.floor(math.log2(limit) - math.log2(largest)), 1000))
