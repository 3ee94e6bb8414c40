"""Sends a new local optimum up the pyramid."""

from dataclasses import dataclass
from typing import Any

from ltga.engine.lanes.lane import Lane
from ltga.engine.lanes.terms import TermLane
from ltga.engine.search import Search
from ltga.engine.tactics.commons import Commons
from ltga.engine.tactics.tactic import Tactic
from ltga.engine.tactics.tempering import sweeps_for

ANNEALING_SHARE = 0.25  # of a step's effort, for a better start than a plain climb gives


@dataclass
class Mixing(Tactic):
    anneals: bool = False

    def weight(self, search: Search) -> float:
        return self.merit

    def step(self, search: Search, lane: Lane[Any], commons: Commons) -> None:
        if commons.waiting:
            lane.hold(commons.waiting.pop(0))
        else:
            search.fresh(lane)
            if self.anneals and isinstance(lane, TermLane):
                commons.tempering.anneal(lane, sweeps_for(lane, self.cost * ANNEALING_SHARE))
        lane.climb()
        commons.pyramid.rise(search, lane)
