"""Anneals for longer each time, and leaves the outcome to be mixed."""

from typing import Self

from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.tactic import SharedState, Tactic

GROWTH = 1.5
LONGEST_TICKS = 2**30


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
        shared.leave_for_mixing(search, lane)
