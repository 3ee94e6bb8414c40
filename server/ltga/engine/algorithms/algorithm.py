"""What the driver needs of an algorithm."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

from ltga.core.parameter import Scalar
from ltga.core.settings import Settings
from ltga.engine.accounts.individual import Individual
from ltga.engine.model.learned import LearnedTerms
from ltga.engine.search.population import MEMBER_BYTES, Population
from ltga.engine.search.search import Search


class Algorithm(ABC):
    """A subclass is a dataclass of all its state, which is what a snapshot holds."""

    name: ClassVar[str]
    default_metric: ClassVar[str] = "pairwise"
    builds_trees: ClassVar[bool] = True
    scores_every_pair: ClassVar[bool] = True  # in a tree, even where the terms are known
    is_generational: ClassVar[bool] = False  # Its generations are few, so each gets an update.

    @staticmethod
    @abstractmethod
    def own_settings(variables: int) -> dict[str, Scalar]:
        """The settings that not every algorithm has, with their defaults."""

    @staticmethod
    def default_generations(variables: int) -> int | None:
        """Where it stops by itself. With None, a run without limits goes on until it stalls."""
        return None

    @classmethod
    def memory(cls, settings: Settings, variables: int, tree_bytes: int) -> int:
        return tree_bytes + (settings.population or 1) * (6 * variables + MEMBER_BYTES)

    @classmethod
    @abstractmethod
    def begin(cls, search: Search, starts: list[Individual]) -> Self: ...

    @abstractmethod
    def advance(self, search: Search) -> None:
        """One epoch, after which no lane is at work."""

    @abstractmethod
    def populations(self) -> list[Population]:
        """Updates describe the first, and the best of all are kept."""

    def learned_terms(self, search: Search) -> LearnedTerms | None:
        return None
