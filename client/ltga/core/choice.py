"""A variable that takes one of a list of values."""

import math
import numbers
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from enum import EnumType
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ltga.core.errors import SpecError
from ltga.core.limits import MAX_ALPHABET
from ltga.core.plain import numbered_if_taken, plain_value

When = Mapping[Hashable, Any]  # other variables, each with the values that make this one active

CLOSE = 1e-9  # Reals this near, relatively, differ only by rounding, as 0.3 does from 3 * 0.1.


class Choice(Sequence[Any]):
    """One of 1 to 256 objects of any kind. The function is given the object itself."""

    def __init__(self, values: Iterable[Any], *, when: When | None = None) -> None:
        if isinstance(values, set | frozenset):
            raise SpecError("a set has no order, so a seed could not repeat the run: give a list")
        is_list = isinstance(values, Collection) and not isinstance(values, str | bytes | Mapping)
        if not (is_list or isinstance(values, EnumType)) or getattr(values, "ndim", 1) == 0:
            raise SpecError(f"expected a list of values, not {values!r:.80}")
        self.size: int = len(values)  # type: ignore[arg-type]
        if not 1 <= self.size <= MAX_ALPHABET:
            hint = "; Real and Integer take any range" * (self.size > 0)
            raise SpecError(f"a list must have 1 to {MAX_ALPHABET} values, not {self.size}{hint}")
        self.values = tuple(v.item() if isinstance(v, np.generic) else v for v in values)
        self.when = when
        self.plain_values = _distinct_plain_values(self.values)

    def __repr__(self) -> str:
        return f"Choice({list(self.values)}{f', when={self.when}' * bool(self.when)})"

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, position: Any) -> Any:
        return self.values[position]

    @cached_property
    def is_plain(self) -> bool:
        """Whether JSON holds each value as it is."""
        return repr(self.plain_values) == repr(list(self.values))

    @cached_property
    def is_ordered(self) -> bool:
        """Whether it lists numbers in rising or falling order."""
        listed = self.plain_values
        are_numbers = all(type(value) in (int, float) for value in listed)
        return are_numbers and len({np.sign(b - a) for a, b in pairwise(listed)}) == 1

    def position(self, given: Any) -> int:
        """Of the object itself, or else of a copy, its plain form, or whatever equals it."""
        for position, value in enumerate(self.values):
            if value is given:
                return position
        text = repr(plain_value(given))
        tests: list[Callable[[Any, Any], bool]] = [
            lambda value, plain: _same(value, given) and repr(plain_value(value)) == text,
            lambda value, plain: repr(plain) == text,
            lambda value, plain: _equal(value, given) or self._is_close(value, given),
        ]
        for test in tests:
            for position, matches in enumerate(map(test, self.values, self.plain_values)):
                if matches:
                    return position
        raise SpecError(f"takes {list(self.values)!r:.200}, not {given!r:.80}")

    def plain(self) -> Any:
        return {"values": self.plain_values} if self.when else self.plain_values

    def _is_close(self, value: Any, given: Any) -> bool:
        if not (isinstance(value, float) and isinstance(given, numbers.Real)):
            return False
        # A grid across zero has 2e-17 where 0 was meant, which is close only beside its spacing.
        others = [abs(other - value) for other in self.values if isinstance(other, float)]
        spacing = min((gap for gap in others if 0 < gap < math.inf), default=0.0)
        return math.isclose(value, given, rel_tol=CLOSE, abs_tol=CLOSE * spacing)


def _equal(value: Any, given: Any) -> bool:
    with suppress(ValueError, TypeError):  # Arrays compare element by element.
        return bool(value == given)
    return False


def _same(value: Any, given: Any) -> bool:
    return value is given or (type(value) is type(given) and _equal(value, given))


def _distinct_plain_values(values: Sequence[Any]) -> list[Any]:
    """Objects that look alike, such as two lambdas, are told apart by a number."""
    plain = [plain_value(value) for value in values]
    if len(set(map(repr, plain))) == len(plain):
        return plain
    taken = {form for form in plain if isinstance(form, str)}
    holders: dict[str, list[Any]] = {}
    # A value that JSON holds as it is has the first claim to its form.
    for position in sorted(range(len(plain)), key=lambda at: not _same(plain[at], values[at])):
        value, form = values[position], plain[position]
        alike = holders.setdefault(repr(form), [])
        if any(_same(other, value) for other in alike):
            raise SpecError(f"it lists the value {value!r:.80} twice")
        if alike:
            taken.add(str(form))
            plain[position] = numbered_if_taken(str(form), taken)
        alike.append(value)
    return plain
