"""Draws the members of a noisy front again, so that luck alone keeps none on it."""

from typing import Self

from ltga.engine.fitness.external.front_oracle import NoisyFrontOracle
from ltga.engine.search.lanes.aimed import AimedLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.tactic import SharedState, Tactic

WEIGHT = 0.6  # about a quarter of the effort, unless a model leads
MEMBERS_PER_DRAW = 16  # in one step


class Redrawing(Tactic):
    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        return cls() if isinstance(search.oracle, NoisyFrontOracle) else None

    def weight(self, search: Search) -> float:
        return WEIGHT

    def step(self, search: Search, lane: AimedLane, shared: SharedState) -> None:
        assert isinstance(lane.oracle, NoisyFrontOracle)
        draws = 1 + len(lane.front) // (MEMBERS_PER_DRAW * len(search.lanes))
        lane.oracle.redraw(draws)
        lane.effort += draws * len(search.sizes)
