"""A problem's variables: how many values each takes and, optionally, what they are called."""

from __future__ import annotations

import math
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.errors import SpecError
from ltga.core.limits import MAX_ALPHABET, MAX_VARIABLES, check_limit
from ltga.core.parameter import Scalar

Solution = NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Variables:
    """A solution holds, for each variable, the position of its value: 0 to its size - 1."""

    sizes: NDArray[np.int32]
    named: dict[str, tuple[Scalar, ...]] | None = None

    def __post_init__(self) -> None:
        sizes = np.asarray(self.sizes)
        _check_count(sizes.size)
        for position in (sizes.argmin(), sizes.argmax()):
            _check_size(int(position), sizes[position])
        object.__setattr__(self, "sizes", np.require(sizes, np.int32, ["C", "W"]))

    @classmethod
    def parse(cls, given: Any) -> Variables:
        """From a count of bits, a list of alphabet sizes, or a mapping from names to values.

        Values are `bool` or "bool", a list of categories, a `range`, or a mapping with `min`,
        `max` (included) and optionally `step`.
        """
        if isinstance(given, Variables):
            return given
        if _is_integer(given):
            _check_count(given)
            return cls(np.full(given, 2, np.int32))
        if isinstance(given, Mapping):
            _check_count(len(given))
            named = {str(name): _values(name, values) for name, values in given.items()}
            return cls(np.array([len(values) for values in named.values()], np.int32), named)
        if isinstance(given, list | tuple | np.ndarray):
            _check_count(len(given))
            for position, size in enumerate(given):
                _check_size(position, size)
            return cls(np.array(given, np.int32))
        raise SpecError(
            "variables must be a count of bits, a list of alphabet sizes, or names with their "
            f"values, not {given!r:.80}"
        )

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def binary(self) -> bool:
        return bool((self.sizes == 2).all())

    def plain(self) -> int | list[int] | dict[str, list[Scalar]]:
        """The JSON form, which `parse` reads back."""
        if self.named:
            return {name: list(values) for name, values in self.named.items()}
        return len(self) if self.binary else self.sizes.tolist()

    def values_of(self, solution: Sequence[int]) -> dict[str, Scalar] | None:
        if not self.named:
            return None
        pairs = zip(self.named.items(), solution, strict=True)
        return {name: values[position] for (name, values), position in pairs}

    def solution_of(self, given: Sequence[int] | Mapping[str, Scalar]) -> Solution:
        """A checked solution, from positions or from names and values."""
        if isinstance(given, Mapping):
            given = self._positions(given)
        if len(given) != len(self):
            raise SpecError(f"a solution needs {len(self)} values, not {len(given)}")
        for variable, (value, size) in enumerate(zip(given, self.sizes.tolist(), strict=True)):
            if value not in range(size):
                raise SpecError(f"variable {variable} takes 0 to {size - 1}, not {value!r:.80}")
        return np.array(given, np.uint8)

    def _positions(self, given: Mapping[str, Scalar]) -> list[int]:
        named = self.named or {}
        for name in sorted(given.keys() ^ named.keys(), key=str):
            fault = "lacks the variable" if name in named else "has the unknown variable"
            raise SpecError(f"a solution {fault} {name!r:.80}")
        for name, values in named.items():
            if given[name] not in values:
                raise SpecError(f"variable {name!r} takes {list(values)}, not {given[name]!r:.80}")
        return [values.index(given[name]) for name, values in named.items()]


def _is_integer(value: object) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def _can_travel(value: object) -> bool:
    if isinstance(value, int):
        return -(2**63) <= value < 2**63
    return isinstance(value, str) or (isinstance(value, float) and math.isfinite(value))


def _check_count(count: int) -> None:
    if count < 1:
        raise SpecError(f"variables: a problem needs at least 1, not {count}")
    check_limit("variables", count, MAX_VARIABLES)


def _check_size(variable: object, size: Any) -> None:
    if not _is_integer(size) or not 1 <= size <= MAX_ALPHABET:
        raise SpecError(
            f"variable {variable!r:.80} must have 1 to {MAX_ALPHABET} values, not {size!r:.80}"
        )


def _values(name: object, given: Any) -> tuple[Scalar, ...]:
    if given is bool or (isinstance(given, str) and given == "bool"):
        return (False, True)
    if isinstance(given, Mapping):
        given = _stepped_range(name, given)
    if given is float or _looks_like_bounds(given):
        raise SpecError(
            f"variable {name!r:.80} must list its values, not bounds: give a list, a range, "
            "or a grid such as numpy.linspace(0, 1, 21)"
        )
    if not isinstance(given, list | tuple | range | np.ndarray):
        raise SpecError(
            f'variable {name!r:.80} must be "bool", a list of values, or min, max and step, '
            f"not {given!r:.80}"
        )
    _check_size(name, len(given))
    values = tuple(value.item() if isinstance(value, np.generic) else value for value in given)
    for value in values:
        if not _can_travel(value):
            raise SpecError(
                f"variable {name!r:.80}: a value must be text, a boolean, a finite real or "
                f"a 64-bit integer, not {value!r:.80}"
            )
        if values.count(value) > 1:
            raise SpecError(f"variable {name!r:.80} lists the value {value!r:.80} twice")
    return values


def _looks_like_bounds(given: object) -> bool:
    """Other optimizers read (0, 10) so. Bits and spins mean the same either way."""
    match given:
        case tuple([int() | float() as low, int() | float() as high]):
            return isinstance(high + low, float) or not {low, high} <= {-1, 0, 1}
    return False


def _stepped_range(name: object, given: Mapping[str, Any]) -> range:
    bounds = {"step": 1, **given}
    if (
        bounds.keys() != {"min", "max", "step"}
        or not all(map(_is_integer, bounds.values()))
        or bounds["step"] < 1
    ):
        raise SpecError(
            f"variable {name!r:.80}: a range takes the integers min, max and optionally a "
            f"positive step, not {dict(given)!r:.80}"
        )
    _check_size(name, max(0, (bounds["max"] - bounds["min"]) // bounds["step"] + 1))
    return range(bounds["min"], bounds["max"] + 1, bounds["step"])
