"""Walks on from the best solution: the surest gain while evaluations are few."""

from typing import Self

import numpy as np

from ltga.engine.accounts.individual import Individual
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.search.lanes.black_box import BlackBoxLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.tactic import BEHIND, LEADING, NEARLY_ALL, UNPROMISING, SharedState, Tactic
from ltga.engine.tactics.walking.walk import Schedule, new_schedule, walk

EARLY = 20  # sweeps, within which no other tactic could finish
PATIENCE = 2.5  # sweeps without a gain, for which it keeps its lead
LONG_IDLE = 10.0  # and after which its share dwindles
DRIFT = 3  # Sweeps that move along a plateau count this much less.
SHORTEST_LEG = 4


class Walking(Tactic):
    schedule: Schedule | None = None
    walker: Individual | None = None
    merged: Bytes | None = None  # the walker with other lanes' gains, not yet evaluated
    idle: float = 0.0  # sweeps since its last gain
    is_outdone: bool = False  # The best is another tactic's.

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        return cls() if search.moves and not search.objective else None

    def weight(self, search: Search) -> float:
        if self.share.running and not search.shares_state:
            return 0.0
        if self.is_outdone:
            return BEHIND
        if self.idle < PATIENCE:
            return NEARLY_ALL if search.ledger.evaluations < EARLY * search.moves else LEADING
        return max(min(LONG_IDLE / self.idle, 1.0), UNPROMISING)

    def step(self, search: Search, lane: BlackBoxLane, shared: SharedState) -> None:
        self.schedule = self.schedule or new_schedule(search.sizes, search.random)
        start = self._start(search, lane)
        # Legs lengthen with the run, which keeps their own cost small.
        # A sweep over the levels of many wide variables would hold up their finer search.
        sweep = len(search.sizes) if search.variables.is_wide else search.moves
        steps = max(sweep // 2, search.ledger.evaluations // 32) // len(search.lanes)
        effort = lane.effort
        lane.perform(walk, self.schedule, max(steps, SHORTEST_LEG))
        end = lane.take()
        assert self.walker and self.merged is not None
        sweeps = (lane.effort - effort) / (search.moves * len(search.sizes))
        self.idle += sweeps if np.array_equal(end.solution, start.solution) else sweeps / DRIFT
        if end.fitness > self.walker.fitness:
            self.idle, self.is_outdone = 0.0, False
        if end.fitness > start.fitness or np.array_equal(self.merged, start.solution):
            self.merged = np.where(end.solution != start.solution, end.solution, self.merged)
        if end.fitness >= self.walker.fitness:
            self.walker = end

    def _start(self, search: Search, lane: BlackBoxLane) -> Individual:
        """Gains that lanes made side by side usually add up; an evaluation tells."""
        best = search.ledger.tally.best
        assert best
        if not self.walker or (best.fitness > self.walker.fitness and self.share.running == 1):
            self.is_outdone = self.walker is not None
            self.walker, self.merged = best, best.solution
        assert self.merged is not None
        if not np.array_equal(self.merged, self.walker.solution):
            merged = lane.evaluate(self.merged)
            if merged.fitness >= self.walker.fitness:
                self.walker = merged
            else:
                self.merged = self.walker.solution
        lane.hold(self.walker)
        return self.walker
