"""Annealing on soft clauses. With the gains kept, a flip that is refused costs next to nothing."""

from typing import Self

import numpy as np

from ltga.engine.kernels.arrays import Doubles
from ltga.engine.kernels.compile import kernel
from ltga.engine.kernels.random import random_below
from ltga.engine.search.drafts.terms import TermDraft
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.moves.anneal import NOISE, typical_loss
from ltga.engine.search.search import Search
from ltga.engine.tactics.clauses.effort import FLIP_TICKS, LEAD, run_walk, step_ticks
from ltga.engine.tactics.clauses.formula import formula_of
from ltga.engine.tactics.clauses.walker import SOFT, Walk, Walker, flip
from ltga.engine.tactics.tactic import SharedState, Tactic

HOT, COLD = 0.11, 0.055  # as shares of what a flip typically loses at a local optimum
STAGES = 8


class Metropolis(Tactic):
    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        formula = formula_of(search.objective)
        return cls() if formula and not formula.hard else None

    def weight(self, search: Search) -> float:
        return LEAD * self.share.merit

    def step(self, search: Search, lane: TermLane, shared: SharedState) -> None:
        formula, best = formula_of(search.objective), search.ledger.tally.best
        assert formula and best
        lane.hold(best)
        lane.climb()
        loss, ticks = typical_loss(lane.draft), step_ticks(self.share, formula)
        walk = Walk.start(formula, lane.draft.solution)
        for temperature in np.geomspace(HOT, COLD, STAGES) * loss:
            run_walk(lane, formula, walk, ticks // STAGES, _sweep, temperature, NOISE)
        lane.evaluate(walk.best)
        shared.leave_for_mixing(search, lane)


@kernel
def _sweep(
    draft: TermDraft, walker: Walker, ticks: int, temperature: float, noise: Doubles
) -> None:
    count = len(walker.solution)
    looking = 1 + count * count // len(walker.formula.members)
    while ticks > 0 and walker.progress.cost:
        draft.pay(looking, count)
        ticks -= looking
        for variable in range(count):
            threshold = temperature * noise[np.uint32(random_below(draft.meter, len(noise)))]
            if -walker.gains[variable, SOFT] < threshold:
                draft.pay(FLIP_TICKS, 0)
                ticks -= FLIP_TICKS
                flip(walker, variable)
