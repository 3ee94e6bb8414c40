"""The named objectives of a run that has several, each with its direction."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ltga.core.errors import SpecError

MAX_OBJECTIVES, LONGEST_NAME = 5, 100
DIRECTIONS = "minimize", "maximize"
RESERVED_NAMES = "violation", "extras"  # An answer holds these beside its objectives.
EXAMPLE = '{"error": "minimize", "speed": "maximize"}'
HOW_TO_DECLARE = f"declare objectives={EXAMPLE}, or give --objective NAME=DIRECTION for each"
PAIR_ADVICE = (
    "a returned pair means a fitness and a constraint violation; if yours is two objectives, "
    + HOW_TO_DECLARE
)

# A float, or with several objectives a tuple of them. `Any` spares callers a check of which.
Fitness: TypeAlias = float | Any


class Objectives(dict[str, str]):
    """Each name's direction, in order. It is empty in a run with one objective."""

    @classmethod
    def parse(cls, given: Any) -> "Objectives":
        if given is None:
            return cls()
        if not isinstance(given, Mapping):
            raise SpecError(
                f"objectives must give each name its direction, as in {EXAMPLE}, not {given!r:.80}"
            )
        if len(given) == 1:
            raise SpecError("objectives takes two or more; for one, set only minimize or maximize")
        if len(given) > MAX_OBJECTIVES:
            raise SpecError(
                f"objectives takes at most {MAX_OBJECTIVES}, not {len(given):,}; "
                "add some together, or make them constraints"
            )
        for name, direction in given.items():
            _check(name, direction)
        return cls({str(name): str(direction) for name, direction in given.items()})

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self)

    @property
    def signs(self) -> NDArray[np.float64]:
        """What turns the user's values into ones to maximize."""
        return np.array([1.0 if direction == "maximize" else -1.0 for direction in self.values()])

    @property
    def maximizes_first(self) -> bool:
        return next(iter(self.values())) == "maximize"

    def point(self, given: Any, what: str) -> tuple[float, ...]:
        """A finite number for each objective, from a dict of their names or a sequence."""
        try:
            values = given
            if isinstance(given, Mapping):
                values = [given[name] for name in self] if len(given) == len(self) else ()
            if len(values) == len(self) and all(map(math.isfinite, values)):
                return tuple(map(float, values))
        except (KeyError, TypeError, OverflowError):
            pass
        raise SpecError(
            f"{what} needs a finite number for each of {', '.join(self)}, not {given!r:.80}"
        )


def shown_fitness(fitness: Any, names: Sequence[str] = (), digits: int = 15) -> str:
    """Such as "fitness 3", or "error 0.1, size 12"."""
    pairs = zip(names, fitness, strict=True) if names else [("fitness", fitness)]
    return ", ".join(f"{name} {value:.{digits}g}" for name, value in pairs)


def _check(name: Any, direction: Any) -> None:
    if not (isinstance(name, str) and name.isprintable() and 0 < len(name) <= LONGEST_NAME):
        raise SpecError(
            f"an objective's name is 1 to {LONGEST_NAME} printable characters, not {name!r:.80}"
        )
    if name in RESERVED_NAMES:
        raise SpecError(f"an objective cannot be named {name!r}, which an answer holds beside them")
    if not isinstance(direction, str) or direction not in DIRECTIONS:
        raise SpecError(
            f'the objective {name!r} must be "minimize" or "maximize", not {direction!r:.80}'
        )
