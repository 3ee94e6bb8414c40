"""What the default algorithm needs of a tactic, and what the tactics share."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Self

import msgspec
import numpy as np

from ltga.engine.accounts.individual import Individual
from ltga.engine.model.learned import LearnedTerms
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.pyramid import Pyramid
from ltga.engine.search.search import Search
from ltga.engine.tactics.annealing_schedule import AnnealingSchedule

# Weights. A tactic's merit lies between LEAST_MERIT and 1 above it.
AT_ONCE, NEXT, NEARLY_ALL, LEADING = 1e6, 1e3, 400.0, 20.0
LEAST_MERIT = 0.15
BEHIND, UNPROMISING, FINISHED = 0.1, 0.03, 0.01
SPECIALIST = 5.0  # times its merit, for a tactic that suits the structure of these very terms
WIN_MEMORY = 0.7
GAIN_MEMORY = 0.04  # of the run so far
MOST_WAITING = 4


class Promise(IntEnum):
    """How well a tactic expects to learn the terms of a black box."""

    NONE = 0  # It does not try to.
    POOR = 1
    FAIR = 2
    GOOD = 3


@dataclass
class SharedState:
    waiting: list[Individual]  # to go up the pyramid before any random solution
    pyramid: Pyramid = field(default_factory=Pyramid)
    annealing: AnnealingSchedule = field(default_factory=AnnealingSchedule)

    def leave_for_mixing(self, search: Search, lane: TermLane) -> None:
        """What the lane holds waits for the pyramid, and is crossed with the best at once."""
        assert search.ledger.tally.best
        best = search.ledger.tally.best.solution
        self.waiting.insert(0, lane.take())
        del self.waiting[MOST_WAITING:]
        lane.partition_crossover(best[np.newaxis])


@dataclass
class Share:
    """A tactic's part of the effort, in ticks. It changes only through these methods."""

    debt: float = 0.0  # effort that it has had in advance, and pays off at its weight
    cost: int = 1  # of its latest step
    spent: int = 0
    running: int = 0  # steps under way
    wins: float = 0.0  # its part of the recent improvements on the best
    # With several objectives: what it has lately added to the front, and the effort that took.
    gain: float = 0.0
    effort: float = 0.0

    @property
    def rate(self) -> float:
        return self.gain / (self.effort or 1.0)

    @property
    def merit(self) -> float:
        return LEAST_MERIT + self.wins

    def begin_step(self) -> int:
        """Charges its likely cost in advance, or every free lane would choose it too."""
        self.debt += self.cost
        self.running += 1
        return self.cost

    def end_step(self, charged: int, effort: int) -> None:
        self.running -= 1
        self.cost = max(effort, 1)
        self.spent += self.cost
        self.repay(charged - self.cost)

    def repay(self, effort: float) -> None:
        self.debt = max(self.debt - effort, 0.0)

    def note_gain(self, gain: float, effort: int, run_ticks: int) -> None:
        """Its own effort makes it forget, so one that has long waited looks good again."""
        memory = math.exp(-effort / (GAIN_MEMORY * run_ticks))
        self.gain, self.effort = memory * self.gain + gain, memory * self.effort + effort

    def note_improvement(self, is_own: bool) -> None:
        self.wins = self.wins * WIN_MEMORY + (1 - WIN_MEMORY) * is_own


class Tactic(msgspec.Struct, tag=True, dict=True):
    """Its fields are all of its state, and go into snapshots."""

    share: Share = msgspec.field(default_factory=Share)

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        """A new one, or None if it does not apply to this search."""
        raise NotImplementedError

    def weight(self, search: Search) -> float:
        """Its claim on the effort just now, or 0 if it has nothing to do."""
        return self.share.merit

    def step(self, search: Search, lane: Any, shared: SharedState) -> None:
        """`lane` is of the kind that `suited_to` saw."""
        raise NotImplementedError

    def review(self, search: Search) -> None:
        """Called after every step of any tactic."""

    def promise(self, search: Search) -> Promise:
        """Of the tactics that learn terms, only the most promising get effort."""
        return Promise.NONE

    def learned_terms(self, search: Search) -> LearnedTerms | None:
        return None


def is_discrete(search: Search) -> bool:
    """Whether tables suit most variables. Of a wide one they know only a few coarse levels."""
    return 2 * len(search.variables.codec.wide) <= len(search.sizes)
