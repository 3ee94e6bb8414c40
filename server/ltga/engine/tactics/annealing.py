"""Anneals for longer each time, and leaves the outcome to be mixed."""

from typing import Self

import numpy as np

from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.tactic import SharedState, Tactic

GROWTH = 1.5
LONGEST_TICKS = 2**30
MOST_WAITING = 4


class Annealing(Tactic):
    sweeps: float = 64.0

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        return cls() if search.objective else None

    def step(self, search: Search, lane: TermLane, shared: SharedState) -> None:
        sweeps = int(self.sweeps)
        self.sweeps = max(self.sweeps, min(self.sweeps * GROWTH, LONGEST_TICKS / len(search.sizes)))
        search.fresh(lane)
        shared.annealing.anneal(lane, sweeps)
        assert search.ledger.tally.best
        best = search.ledger.tally.best.solution
        shared.waiting.insert(0, lane.take())
        del shared.waiting[MOST_WAITING:]
        lane.partition_crossover(best[np.newaxis])
