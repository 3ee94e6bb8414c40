"""A problem's variables: how many values each takes and, optionally, what they are called."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.choice import Choice
from ltga.core.codec import EXACT_BYTES, Codec, alphabet_size
from ltga.core.conditions import Condition, conditions_of
from ltga.core.domain import Domain, parse_domain
from ltga.core.errors import SpecError
from ltga.core.limits import MAX_ALPHABET, MAX_VARIABLES, check_limit
from ltga.core.plain import plain_names

Solution = NDArray[np.uint8]
Values = dict[Any, Any]  # by name


@dataclass(frozen=True, eq=False)
class Variables:
    """A solution holds, for each variable, the position of its value: 0 to its size - 1.

    It is `width` bytes long, since a variable with over 256 values needs more: see `Codec`.
    """

    sizes: NDArray[np.int32]
    named: dict[Any, Domain] | None = None

    def __post_init__(self) -> None:
        sizes = np.asarray(self.sizes)
        _check_count(sizes.size)
        for position in (sizes.argmin(), sizes.argmax()):
            _check_size(int(position), sizes[position])
        object.__setattr__(self, "sizes", np.require(sizes, np.int32, ["C", "W"]))

    @classmethod
    def parse(cls, given: Any) -> Variables:
        """From a count of bits, a list of alphabet sizes, or a mapping from names to values."""
        if isinstance(given, Variables):
            return given
        if _is_integer(given):
            _check_count(given)
            return cls(np.full(given, 2, np.int32))
        if isinstance(given, Mapping):
            _check_count(len(given))
            named = _domains(given)
            variables = cls(np.array(list(map(alphabet_size, named.values())), np.int32), named)
            _ = variables.conditions  # so that a bad one is refused now
            return variables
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

    def __reduce__(self) -> tuple[Any, ...]:
        """They go to an executor's process with each call, so what is derived stays behind."""
        return Variables, (self.sizes, self.named)

    @property
    def binary(self) -> bool:
        return bool((self.sizes == 2).all())

    @cached_property
    def names(self) -> list[Hashable]:
        return list(self.named or ())

    @cached_property
    def plain_names(self) -> list[str]:
        return plain_names(self.names)

    @cached_property
    def domains(self) -> list[Domain]:
        return list((self.named or {}).values())

    @cached_property
    def width(self) -> int:
        return len(self) + EXACT_BYTES * sum(domain.size > MAX_ALPHABET for domain in self.domains)

    @property
    def is_wide(self) -> bool:
        return self.width > len(self)

    @cached_property
    def are_lists(self) -> bool:
        """Whether each is simply a list of values, always active."""
        return all(isinstance(domain, Choice) and not domain.when for domain in self.domains)

    @cached_property
    def are_plain(self) -> bool:
        """Whether JSON holds each name and value as it is."""
        are_texts = self.named != {} and all(type(name) is str for name in self.names)
        return are_texts and all(one.is_plain for one in self.domains if isinstance(one, Choice))

    @cached_property
    def conditions(self) -> list[Condition]:
        return conditions_of(self.named or {}, self.place_of)

    @cached_property
    def codec(self) -> Codec:
        return Codec(self.sizes, self.domains, self.conditions)

    def place_of(self, name: Any) -> int | None:
        """Which variable has this name, as given or as text."""
        try:
            return self._places.get(name)
        except TypeError:  # It cannot be hashed.
            return None

    def members(self, group: Iterable[Any]) -> list[int]:
        """The places of distinct variables, each given by its name or else by its place."""
        places, count, members = self._places, len(self.sizes), []
        for variable in group:
            if places and (place := self.place_of(variable)) is not None:
                members.append(place)
            elif not isinstance(variable, int | np.integer):
                raise SpecError(f"there is no variable named {variable!r:.80}")
            elif 0 <= variable < count:
                members.append(int(variable))
            else:
                raise SpecError(f"variables are numbered 0 to {count - 1}, not {variable}")
        if len(set(members)) < len(members):
            raise SpecError(f"a variable is listed twice in {list(group)!r:.80}")
        return members

    def plain(self) -> int | list[int] | dict[str, Any]:
        """The JSON form, which `parse` reads back."""
        if not self.named:
            return len(self) if self.binary else self.sizes.tolist()
        names, domains = self.plain_names, self.domains
        forms = [domain.plain() for domain in domains]
        for child, parent, allowed in self.conditions:
            values = [_plain_value(domains[parent], at) for at in np.flatnonzero(allowed).tolist()]
            forms[child].setdefault("when", {})[names[parent]] = values
        return dict(zip(names, forms, strict=True))

    def values_of(self, solution: Sequence[int] | Solution) -> Values | None:
        """The active variables' values in a canonical solution, if they have names."""
        if self.named is None:
            return None
        if self.are_lists:
            pairs = zip(self._lists, solution, strict=False)
            return {name: values[position] for (name, values), position in pairs}
        names = self.names
        return {names[variable]: value for variable, value in self.active_values(solution).items()}

    def active_values(self, solution: Sequence[int] | Solution) -> dict[int, Any]:
        """By each variable's place. Without names, a value is its position."""
        active, getters = self._active(solution), self._getters
        return {place: getters[place](at) for place, at in active} if getters else dict(active)

    def numbers_of(self, solution: Solution) -> NDArray[np.float64]:
        """For compiled code: the value of a range, the position of a choice, NaN if inactive."""
        found = np.full(len(self), np.nan)
        for variable, at in self._active(solution):
            domain = self.domains[variable]
            found[variable] = at if isinstance(domain, Choice) else domain[at]
        return found

    def plain_values(self, values: Mapping[Any, Any]) -> dict[str, Any]:
        """As JSON holds them. `own_values` and `solution_of` read these too."""
        names, domains = self.plain_names, self.domains
        positions = self._positions(values).items()
        return {names[variable]: _plain_value(domains[variable], at) for variable, at in positions}

    def own_values(self, values: Mapping[Any, Any]) -> Values:
        """With the very names and objects that the user gave."""
        names, domains = self.names, self.domains
        positions = self._positions(values).items()
        return {names[variable]: domains[variable][at] for variable, at in positions}

    def solution_of(self, given: Sequence[int] | Mapping[Any, Any]) -> Solution:
        """A checked, canonical solution, from positions or from names and values."""
        if isinstance(given, Mapping):
            return self._solution_of_values(given)
        if self.is_wide:
            raise SpecError("positions are too coarse for these variables; give names and values")
        if len(given) != len(self):
            raise SpecError(f"a solution needs {len(self)} values, not {len(given)}")
        for variable, (value, size) in enumerate(zip(given, self.sizes.tolist(), strict=True)):
            _check_position(variable, value, size)
        return self.canonical(np.array(given, np.uint8))

    def listed_values(self, variable: int) -> list[Any]:
        """Of a named variable that is not wide."""
        domain = self.domains[variable]
        return [domain[position] for position in range(self.sizes[variable])]

    def position_of(self, variable: int, value: Any) -> Any:
        if not self.named:
            _check_position(variable, value, self.sizes[variable])
            return int(value)
        try:
            return self.domains[variable].position(value)
        except SpecError as error:
            raise SpecError(f"variable {self.names[variable]!r:.80} {error}") from None

    def canonical(self, solution: Solution) -> Solution:
        """The one form of all the solutions that give the function the same values."""
        return solution if self.are_lists else self.codec.canonical(solution[np.newaxis])[0]

    @cached_property
    def _lists(self) -> list[tuple[Hashable, tuple[Any, ...]]]:
        return [
            (name, one.values)
            for name, one in zip(self.names, self.domains, strict=True)
            if isinstance(one, Choice)
        ]

    @cached_property
    def _getters(self) -> list[Callable[[Any], Any]]:
        """Each variable's value at a position, by the shortest way."""
        return [
            domain.values.__getitem__
            if isinstance(domain, Choice)
            else float
            if math.isinf(domain.size)
            else domain.__getitem__
            for domain in self.domains
        ]

    @cached_property
    def _places(self) -> dict[Hashable, int]:
        places = range(len(self.names))
        texts: dict[Hashable, int] = dict(zip(self.plain_names, places, strict=True))
        return texts | dict(zip(self.names, places, strict=True))

    def _active(self, solution: Sequence[int] | Solution) -> Iterable[tuple[int, Any]]:
        """Each active variable with its exact position."""
        row = bytes(solution)
        positions = enumerate(self.codec.positions(row))
        if not self.conditions:
            return positions
        active = self.codec.active(np.frombuffer(row, np.uint8)[np.newaxis])[0].tolist()
        return compress(positions, active)

    def _positions(self, given: Mapping[Any, Any]) -> dict[int, Any]:
        positions = {}
        for name, value in given.items():
            if (variable := self.place_of(name)) is None:
                raise SpecError(f"a solution has the unknown variable {name!r:.80}")
            positions[variable] = self.position_of(variable, value)
        return positions

    def _solution_of_values(self, given: Mapping[Any, Any]) -> Solution:
        """What is said of an inactive variable is ignored: a table has a blank or NaN there."""
        if self.named is None:
            raise SpecError("these variables have no names; give a solution as a list of positions")
        children = {condition.child for condition in self.conditions}
        places = {self.place_of(name): name for name in given}
        certain = {name: given[name] for name in given if self.place_of(name) not in children}
        positions, inactive = self._positions(certain), set()

        def read(variable: int) -> Any:
            if variable not in places:
                raise SpecError(f"a solution lacks the variable {self.names[variable]!r:.80}")
            if variable not in positions:
                positions[variable] = self.position_of(variable, given[places[variable]])
            return positions[variable]

        for child, parent, allowed in self.conditions:
            if parent in inactive or not allowed[read(parent)]:
                inactive.add(child)
        if self.are_lists:  # A model without variables has one position all the same.
            return np.array(list(map(read, range(len(self.names)))) or [0], np.uint8)
        resting = self.codec.positions(self.codec.middle.tobytes())
        return self.codec.row_of(
            [at if variable in inactive else read(variable) for variable, at in enumerate(resting)]
        )


def _is_integer(value: object) -> bool:
    return isinstance(value, numbers.Integral) and not isinstance(value, bool)


def _check_count(count: int) -> None:
    if count < 1:
        raise SpecError(f"variables: a problem needs at least 1, not {count}")
    check_limit("variables", count, MAX_VARIABLES)


def _check_size(variable: object, size: Any) -> None:
    if not _is_integer(size) or not 1 <= size <= MAX_ALPHABET:
        raise SpecError(
            f"variable {variable!r:.80} must have 1 to {MAX_ALPHABET} values, not {size!r:.80}"
        )


def _check_position(variable: int, position: Any, size: int) -> None:
    if position not in range(size):
        raise SpecError(f"variable {variable} takes 0 to {size - 1}, not {position!r:.80}")


def _domains(given: Mapping[Any, Any]) -> dict[Any, Domain]:
    named: dict[Any, Domain] = {}
    previous: Any = object()
    for name, values in given.items():
        try:
            if not _is_repeat(values, previous):  # A million labels may share one list.
                previous, domain = values, parse_domain(values)
        except SpecError as error:
            raise SpecError(f"variable {name!r:.80}: {error}") from None
        named[name] = domain
    return named


def _is_repeat(values: Any, previous: Any) -> bool:
    if values is previous or type(values) is not list or type(previous) is not list:
        return values is previous
    return all(type(value) is int for value in values + previous) and values == previous


def _plain_value(domain: Domain, position: Any) -> Any:
    return domain.plain_values[position] if isinstance(domain, Choice) else domain[position]
