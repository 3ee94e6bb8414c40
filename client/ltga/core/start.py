"""Solutions that a run begins from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ltga.core.errors import SpecError
from ltga.core.objectives import Fitness
from ltga.core.parameter import Scalar
from ltga.core.result import Result
from ltga.core.trials.sequence import Trial


@dataclass(frozen=True)
class Start:
    """A start with its fitness is not evaluated again, unless that is free or the run is noisy."""

    solution: Sequence[int] | Mapping[str, Scalar]
    fitness: Fitness | None = None
    violation: float = 0.0


def parse_starts(given: Any) -> tuple[Start, ...]:
    """From an earlier result, or a list of results, trials, solutions and (solution, fitness)."""
    if isinstance(given, Result | Trial | Start | Mapping):
        given = [given]
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise SpecError(f"warm_start must be a result or a list of solutions, not {given!r:.80}")
    return tuple(_parse_start(one) for entry in given for one in _with_front(entry))


def _with_front(entry: Any) -> Iterable[Any]:
    """A result with several objectives stands for its whole front."""
    return (isinstance(entry, Result) and entry.objectives and entry.front) or [entry]


def _parse_start(entry: Any) -> Start:
    match entry:
        case Start():
            return entry
        case Result(best_fitness=None):
            raise SpecError("warm_start: the earlier run has no solution")
        case Result():
            # Its fitness may be of another objective, so it is not taken on trust.
            return Start(entry.best_values or entry.best_solution)
        case Trial():
            return Start(entry.values or entry.solution)
        case [list() | tuple() | Mapping() | np.ndarray() as solution, *known] if len(known) <= 2:
            return Start(_parse_start(solution).solution, *known)
        case np.ndarray():
            return Start(entry.tolist())
        case list() | tuple() | Mapping():
            return Start(entry)
    raise SpecError(f"warm_start must list whole solutions, not {entry!r:.80}")
