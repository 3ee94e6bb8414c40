"""The population pyramid of Goldman and Punch (2014), which needs no population size.

A local optimum mixes with each level in turn, and joins the next one up whenever that improves it.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ltga.engine.accounts.individual import FAILED, Individual
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.linkage.tree import Masks
from ltga.engine.search.lanes.lane import Lane
from ltga.engine.search.population import Population
from ltga.engine.search.search import Search

RELEARN_GROWTH = 1.15
MAX_BYTES = 2**28
MAX_MEMBERS = 2**18


@dataclass
class Level:
    members: Population
    masks: Masks | None = None
    relearn_at: float = 0.0

    def current_masks(
        self, search: Search, lane: Lane[Any], links: Bytes | None, is_lowest: bool
    ) -> Masks:
        if self.masks is None or len(self.members) >= self.relearn_at:
            self.relearn_at = len(self.members) * RELEARN_GROWTH
            solutions = self.members.solutions
            random = np.random.default_rng(search.random.integers(2**63))
            with lane.out_of_turn():
                tree = search.linkage.learn_aside(solutions, random, links)
                masks = tree.smallest_first(random, prune=True)
            self.masks = masks
            if is_lowest:
                search.linkage.latest = tree
        return self.masks

    def newer_half(self) -> "Level":
        kept = np.arange(len(self.members) // 2, len(self.members))
        return Level(Population.joined(self.members.cohort(kept)))


@dataclass
class Pyramid:
    levels: list[Level] = field(default_factory=list)
    links: Bytes | None = None  # by two variables: whether a model has found them to interact

    def rise(self, search: Search, lane: Lane[Any]) -> None:
        """Takes what the lane holds up through the levels."""
        self._add(lane.take(), 0)
        height = 0
        while height < len(self.levels):
            level = self.levels[height]
            height += 1
            if len(level.members) == 1:
                continue
            masks = level.current_masks(search, lane, self.links, height == 1)
            if lane.absorb(masks, level.members.solutions):
                self._add(lane.take(), height)

    @cached_property
    def _seen(self) -> set[int]:
        return {hash(row.tobytes()) for level in self.levels for row in level.members.solutions}

    def _add(self, individual: Individual, height: int) -> None:
        key = hash(individual.solution.tobytes())
        if key in self._seen or individual.fitness == FAILED:
            return
        self._seen.add(key)
        if height < len(self.levels):
            self.levels[height].members.append(individual)
        else:
            self.levels.append(Level(Population.of(individual)))
        if len(self._seen) > capacity(len(individual.solution)):
            self.levels = [level.newer_half() for level in self.levels]
            del self._seen


def capacity(variables: int) -> int:
    return max(min(MAX_BYTES // variables, MAX_MEMBERS), 64)
