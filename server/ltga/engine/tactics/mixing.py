"""Sends a new local optimum up the pyramid."""

from dataclasses import dataclass
from typing import Any

from ltga.engine.lanes.lane import Lane
from ltga.engine.lanes.terms import TermLane
from ltga.engine.search import Search
from ltga.engine.tactics.commons import Commons
from ltga.engine.tactics.tactic import Tactic

ANNEALING_SHARE = 0.25  # of a step's effort, for a better start than a plain climb gives


@dataclass
class Mixing(Tactic):
    not_before: int = 0  # evaluations
    anneals: bool = False

    def weight(self, search: Search) -> float:
        # Lanes that the other tactics cannot use have nothing better to do.
        has_spare_lanes = len(search.lanes) > 1 and not search.shares_state
        is_due = search.ledger.evaluations >= self.not_before or has_spare_lanes
        return self.merit if is_due else 0.0

    def step(self, search: Search, lane: Lane[Any], commons: Commons) -> None:
        if commons.waiting:
            lane.hold(commons.waiting.pop(0))
        else:
            search.fresh(lane)
            if self.anneals and isinstance(lane, TermLane):
                commons.anneal(lane, lane.sweeps_for(self.cost * ANNEALING_SHARE))
        lane.climb()
        commons.pyramid.rise(search, lane)
