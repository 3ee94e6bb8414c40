"""What a run reports while it goes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ltga.core.objectives import Fitness

Held = TypeVar("Held")


@dataclass(frozen=True)
class Merge:
    """A linkage tree's inner node. Of n variables, nodes 0 to n - 1 are the leaves, and the i-th
    merge makes node n + i, as in scipy.cluster.hierarchy."""

    left: int
    right: int
    distance: float


@dataclass(frozen=True)
class Point:
    """A point of a Pareto front. Its id is that of its trial in `Result.front`."""

    id: int
    fitness: tuple[float, ...]


@dataclass(frozen=True)
class FrontChange:
    """Since the last one. An added point takes the place of one with the same id."""

    added: list[Point] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    whole: bool = False  # `added` is the whole front, and all earlier points are gone

    def apply(self, front: dict[int, tuple[float, ...]]) -> None:
        """Brings a listener's own copy of the front, each fitness by its id, up to date."""
        for id_ in list(front) if self.whole else self.removed:
            front.pop(id_, None)
        front.update((point.id, point.fitness) for point in self.added)


@dataclass(frozen=True)
class Update:
    """Fitness is in the user's own direction and units, and None before the first is known."""

    sequence: int = 0
    generation: int = 0
    evaluations: int = 0
    partial_evaluations: int = 0
    failed_evaluations: int = 0
    local_search_steps: int = 0
    seconds: float = 0.0
    best_fitness: Fitness | None = None  # a tuple with several objectives, as in `Result`
    best_violation: float = 0.0
    mean_fitness: float | None = None
    diversity: float | None = None  # 0 if the population is all alike, 1 if it is uniform
    best_solution: list[int] | None = None  # only when it is better than the last update's
    best_values: dict[Any, Any] | None = None  # with it, where variables have names
    inactive: list[Any] | None = None  # the names that `best_values` lacks
    tree: list[Merge] | None = None  # only with report_tree, and when there is a new one
    notice: str = ""  # such as that kernels are compiling, or that no evaluator is connected
    # The rest only with several objectives.
    front_size: int = 0
    hypervolume: float | None = None
    reference: tuple[float, ...] = ()  # the point that the hypervolume is measured from
    front: FrontChange | None = None  # only when the front has changed

    def __post_init__(self) -> None:
        if isinstance(self.best_fitness, list):  # as a checkpoint gives it
            object.__setattr__(self, "best_fitness", tuple(self.best_fitness))


def thinned(updates: Sequence[Held], improves: Iterable[bool]) -> list[Held]:
    """Without every second of those that improve nothing, but with the latest."""
    plain = [
        place for place, better in zip(range(len(updates)), improves, strict=False) if not better
    ]
    dropped = set(plain[-2::-2])
    return [update for place, update in enumerate(updates) if place not in dropped]
