"""What the portfolio needs of a tactic."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from ltga.engine.search import Search
from ltga.engine.tactics.commons import Commons

# Weights. A tactic's merit lies between LEAST_MERIT and 1 above it.
AT_ONCE, NEXT, NEARLY_ALL, LEADING = 1e6, 1e3, 400.0, 20.0
LEAST_MERIT = 0.15
BEHIND, UNPROMISING, FINISHED = 0.1, 0.03, 0.01


@dataclass
class Tactic(ABC):
    """All of a tactic's fields go into snapshots."""

    debt: float = 0.0  # effort that it has had in advance; it pays that off at its weight
    cost: int = 1  # of its latest step, in ticks
    spent: int = 0
    running: int = 0
    wins: float = 0.0  # its share of the recent improvements on the best

    @property
    def merit(self) -> float:
        return LEAST_MERIT + self.wins

    @abstractmethod
    def weight(self, search: Search) -> float:
        """Its claim on the effort just now, or 0 if it has nothing to do."""

    @abstractmethod
    def step(self, search: Search, lane: Any, commons: Commons) -> None: ...
