"""The log as users see it: a sequence of trials."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from statistics import mean
from typing import Any, overload

from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer
from ltga.core.trials.entry import Entry, rank
from ltga.core.trials.spool import Spool
from ltga.core.variables import Variables

Described = tuple[list[int], dict[Any, Any] | None]  # a candidate's positions, and its values
Contents = tuple[Spool, Sequence[Entry]]  # the log, and the solutions that were kept
SHORTLIST = 1000  # With noise, the best means are sought among so many more best single draws.


@dataclass(frozen=True)
class Trial:
    """One evaluation. Fitness is in the user's own direction, and None if it failed."""

    id: int
    solution: list[int]
    values: dict[Any, Any] | None = None  # where variables have names
    fitness: float | None = None
    violation: float = 0.0
    error: str = ""  # why it failed
    extras: Any = field(default_factory=dict)  # what the objective returned under that key
    duration: float = 0.0  # seconds

    @classmethod
    def of(cls, entry: Entry, described: Described) -> "Trial":
        answer = entry.answer
        extras = json.loads(answer.extras) if answer.extras else {}
        if answer.has_failed:
            return cls(entry.id, *described, None, 0.0, answer.cause, extras, answer.duration)
        violation = answer.violation if answer.violation > 0 else 0.0
        return cls(entry.id, *described, answer.value, violation, "", extras, answer.duration)

    def row(self) -> dict[Any, Any]:
        """Flat, for a table: each variable and each of the extras has a column."""
        row = {name: getattr(self, name) for name in _COLUMNS}
        values = self.values or {f"x{at}": value for at, value in enumerate(self.solution)}
        row |= {f"values.{name}" if name in row else name: value for name, value in values.items()}
        if not isinstance(self.extras, dict):
            return row | {"extras": self.extras}
        return row | {f"extras.{name}": value for name, value in self.extras.items()}


_COLUMNS = "id", "fitness", "violation", "error", "duration"


def describe(variables: Variables | None, candidate: bytes) -> Described:
    row = list(candidate)
    return (row[: len(variables)], variables.values_of(row)) if variables else (row, None)


_WITHOUT_NAMES = partial(describe, None)


class Trials(Sequence[Trial]):
    """In the order asked. Each is made when it is looked at, so a million take little memory.

    Terms and compiled functions have none, and `top` chooses among the solutions that were `kept`.
    """

    def __init__(
        self,
        load: Contents | Callable[[], Contents] = lambda: (Spool(), ()),
        describe: Callable[[bytes], Described] = _WITHOUT_NAMES,
        maximize: bool = True,
    ) -> None:
        """A callable `load` is called on first use."""
        self._load, self._describe, self._maximize = load, describe, maximize

    def __reduce__(self) -> tuple[Any, ...]:
        return Trials, (self._loaded, self._describe, self._maximize)

    def __len__(self) -> int:
        return len(self._loaded[0])

    @overload
    def __getitem__(self, place: int) -> Trial: ...
    @overload
    def __getitem__(self, place: slice) -> list[Trial]: ...
    def __getitem__(self, place: int | slice) -> Trial | list[Trial]:
        if isinstance(place, slice):
            return [self[at] for at in range(len(self))[place]]
        return self._trial(self._loaded[0][range(len(self))[place]])

    def __iter__(self) -> Iterator[Trial]:
        return map(self._trial, self._entries())

    def __eq__(self, other: object) -> bool:
        is_alike = isinstance(other, Trials | list) and len(self) == len(other)
        return is_alike and all(map(Trial.__eq__, self, other))  # type: ignore[call-overload]

    def __repr__(self) -> str:
        return f"<{len(self):,} trials>"

    def rows(self) -> Iterator[dict[Any, Any]]:
        return map(Trial.row, self)

    def top(self, count: int) -> list[Trial]:
        """The best distinct ones, best first. One that was repeated has its mean fitness."""
        spool, kept = self._loaded
        entries = self._entries if len(spool) else lambda: kept
        return list(map(self._trial, best_distinct(entries, count, self._maximize)))

    @cached_property
    def _loaded(self) -> Contents:
        return self._load() if callable(self._load) else self._load

    def _entries(self) -> Iterator[Entry]:
        return chain.from_iterable(self._loaded[0].blocks())

    def _trial(self, entry: Entry) -> Trial:
        return Trial.of(entry, self._describe(entry.candidate))


def best_distinct(
    entries: Callable[[], Iterable[Entry]], count: int, maximize: bool
) -> list[Entry]:
    """Of equals, the earliest comes first. `entries` is read once, or twice if there is noise."""
    if count < 0:
        raise SpecError(f"top takes a count of 0 or more, not {count}")

    def best(among: Iterable[Entry], count: int) -> list[Entry]:
        return sorted(among, key=lambda entry: rank(entry.answer, maximize), reverse=True)[:count]

    leaders: dict[bytes, Entry] = {}
    bar, has_repeats, room = (-math.inf, -math.inf), False, count + SHORTLIST
    for entry in entries():
        if entry.candidate in leaders:
            has_repeats = True
        elif rank(entry.answer, maximize) > bar:
            leaders[entry.candidate] = entry
            if len(leaders) == 2 * room:
                shortlist = best(leaders.values(), room)
                leaders = {leader.candidate: leader for leader in shortlist}
                bar = rank(shortlist[-1].answer, maximize)
    return best(_averaged(leaders, entries()) if has_repeats else leaders.values(), count)


def _averaged(leaders: dict[bytes, Entry], entries: Iterable[Entry]) -> Iterator[Entry]:
    draws: dict[bytes, list[Answer]] = {candidate: [] for candidate in leaders}
    for entry in entries:
        if entry.candidate in draws and not entry.answer.has_failed:
            draws[entry.candidate].append(entry.answer)
    for candidate, first in leaders.items():
        value = mean(draw.value for draw in draws[candidate])
        violation = mean(max(draw.violation, 0.0) for draw in draws[candidate])
        answer = Answer(value, violation, "", first.answer.extras, first.answer.duration)
        yield Entry(first.id, candidate, answer)
