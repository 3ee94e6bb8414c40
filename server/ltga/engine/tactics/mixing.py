"""Sends a new local optimum up the pyramid."""

from typing import Any, Self

from ltga.engine.search.lanes.lane import Lane
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.annealing_schedule import sweeps_for
from ltga.engine.tactics.tactic import Share, SharedState, Tactic

# A step is long, so the quicker tactics get a head start: with terms, and on a black box.
DELAY_PASSES, DELAY_SWEEPS = 30, 0.5
MATRIX_SLOWDOWN = 6  # On a matrix, each change that it counts adds a row and takes it off again.
ANNEALING_SHARE = 0.25  # of a step's effort, for a better start than a plain climb gives


class Mixing(Tactic):
    anneals: bool = False

    @classmethod
    def suited_to(cls, search: Search) -> Self:
        if search.objective:
            return cls(Share(debt=DELAY_PASSES * len(search.sizes)), anneals=True)
        sweep = search.moves * len(search.sizes)
        return cls(Share(debt=DELAY_SWEEPS * sweep, cost=max(2 * sweep, 1)))

    def weight(self, search: Search) -> float:
        has_matrix = search.objective and search.objective.has_matrix
        return super().weight(search) / (MATRIX_SLOWDOWN if has_matrix else 1)

    def step(self, search: Search, lane: Lane[Any], shared: SharedState) -> None:
        if shared.waiting:
            lane.hold(shared.waiting.pop(0))
        else:
            search.fresh(lane)
            if self.anneals and isinstance(lane, TermLane):
                sweeps = sweeps_for(lane, self.share.cost * ANNEALING_SHARE)
                shared.annealing.anneal(lane, sweeps)
        lane.climb()
        shared.pyramid.rise(search, lane)
