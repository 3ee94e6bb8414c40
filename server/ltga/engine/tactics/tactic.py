"""What the portfolio needs of a tactic."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from ltga.engine.algorithms.pyramid import Pyramid
from ltga.engine.search import Search


@dataclass
class Tactic(ABC):
    """All of a tactic's fields go into snapshots."""

    clock: float = 0.0  # effort over weight; the tactic that is furthest behind goes next
    cost: int = 1  # of its latest step, in ticks
    spent: int = 0
    running: int = 0
    won_at: int = 0  # the search's ticks when it last improved on the best

    @abstractmethod
    def weight(self, search: Search) -> float:
        """Its claim on the effort just now, or 0 if it has nothing to do."""

    @abstractmethod
    def step(self, search: Search, lane: Any, pyramid: Pyramid) -> None: ...
