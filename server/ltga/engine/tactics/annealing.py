"""Anneals for longer each time, and leaves the outcome to be mixed."""

from typing import Self

from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.tactic import Share, SharedState, Tactic

FIRST_SWEEPS, GROWTH = 64.0, 1.5
LONGEST_TICKS = 2**30


class Annealing(Tactic):
    sweeps: float = FIRST_SWEEPS

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        if not search.objective:
            return None
        # On a matrix its first step is slow beside the tactics made for one, so it waits its turn.
        return cls(Share(debt=FIRST_SWEEPS * len(search.sizes) * search.objective.has_matrix))

    def step(self, search: Search, lane: TermLane, shared: SharedState) -> None:
        sweeps = int(self.sweeps)
        self.sweeps = max(self.sweeps, min(self.sweeps * GROWTH, LONGEST_TICKS / len(search.sizes)))
        search.fresh(lane)
        shared.annealing.anneal(lane, sweeps)
        shared.leave_for_mixing(search, lane)
