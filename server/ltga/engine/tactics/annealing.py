"""Anneals for longer each time, and leaves the outcome to be mixed."""

from dataclasses import dataclass

import numpy as np

from ltga.engine.lanes.terms import TermLane
from ltga.engine.search import Search
from ltga.engine.tactics.commons import Commons
from ltga.engine.tactics.tactic import Tactic

GROWTH = 1.5
LONGEST_TICKS = 2**30
MOST_WAITING = 4


@dataclass
class Annealing(Tactic):
    sweeps: float = 64.0

    def weight(self, search: Search) -> float:
        return self.merit

    def step(self, search: Search, lane: TermLane, commons: Commons) -> None:
        sweeps = int(self.sweeps)
        self.sweeps = max(self.sweeps, min(self.sweeps * GROWTH, LONGEST_TICKS / len(search.sizes)))
        search.fresh(lane)
        commons.tempering.anneal(lane, sweeps)
        assert search.ledger.tally.best
        best = search.ledger.tally.best.solution
        commons.waiting.insert(0, lane.take())
        del commons.waiting[MOST_WAITING:]
        lane.cross(best[np.newaxis])
