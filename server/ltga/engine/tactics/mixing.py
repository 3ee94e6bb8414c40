"""Climbs from a new solution, and sends it up the pyramid."""

from dataclasses import dataclass, field
from typing import Any

from ltga.engine.algorithms.pyramid import Pyramid
from ltga.engine.individual import Individual
from ltga.engine.lanes.lane import Lane
from ltga.engine.search import Search
from ltga.engine.tactics.tactic import Tactic


@dataclass
class Mixing(Tactic):
    starts: list[Individual] = field(default_factory=list)
    not_before: int = 0  # evaluations

    def weight(self, search: Search) -> float:
        is_due = search.ledger.evaluations >= self.not_before
        return 1.0 if is_due or (len(search.lanes) > 1 and not search.shares_state) else 0.0

    def step(self, search: Search, lane: Lane[Any], pyramid: Pyramid) -> None:
        if self.starts:
            lane.hold(self.starts.pop(0))
        else:
            search.fresh(lane)
        lane.climb()
        pyramid.rise(search, lane)
