"""The moves of a search with one objective, on a new weighted sum of the objectives each time."""

from typing import Any, Self

from ltga.engine.search.lanes.aimed import AimedLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.mixing import Mixing
from ltga.engine.tactics.tactic import SharedState, Tactic
from ltga.engine.tactics.walking.walk import Schedule, new_schedule, walk

SHORTEST_LEG = 4


class AimedWalking(Tactic):
    """From the member of the front that is best by that sum."""

    schedule: Schedule | None = None

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        return cls() if search.moves else None

    def step(self, search: Search, lane: AimedLane, shared: SharedState) -> None:
        self.schedule = self.schedule or new_schedule(search.sizes, search.random)
        front, weights = lane.front, lane.aim(search.random)
        best = (front.points * weights).sum(axis=1).argmax()
        lane.evaluate(front.rows(front.slots[[best]])[0])
        lane.perform(walk, self.schedule, max(len(search.sizes) // 2, SHORTEST_LEG))


class AimedMixing(Mixing):
    """One pyramid serves all directions: a part that is good in one is often good in another."""

    def step(self, search: Search, lane: Any, shared: SharedState) -> None:
        lane.aim(search.random)
        super().step(search, lane, shared)
