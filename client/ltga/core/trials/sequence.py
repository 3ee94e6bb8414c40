"""The log as users see it: a sequence of trials."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain, repeat
from statistics import mean
from typing import Any, overload

from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer
from ltga.core.objectives import Fitness, Objectives
from ltga.core.trials.entry import Entry, id_of, rank
from ltga.core.trials.front import best_layers, front_of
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
    fitness: Fitness | None = None  # with several objectives, a tuple in their order
    violation: float = 0.0
    error: str = ""  # why it failed
    extras: Any = field(default_factory=dict)  # what the objective returned under that key
    duration: float = 0.0  # seconds
    objectives: tuple[str, ...] = field(default=(), repr=False, compare=False)  # their names

    @classmethod
    def of(cls, entry: Entry, described: Described, objectives: tuple[str, ...] = ()) -> "Trial":
        answer = entry.answer
        extras = json.loads(answer.extras) if answer.extras else {}
        fitness, violation, error = None, 0.0, ""
        if answer.has_failed:
            error = answer.cause
        else:
            fitness, violation = answer.fitness, answer.violation if answer.violation > 0 else 0.0
        duration = answer.duration
        return cls(entry.id, *described, fitness, violation, error, extras, duration, objectives)

    def row(self) -> dict[Any, Any]:
        """Flat, for a table: each objective, each variable and each of the extras has a column."""
        row: dict[Any, Any] = {"id": self.id}
        if self.objectives:
            numbers: Any = self.fitness or repeat(None)
            fitness = zip(self.objectives, numbers, strict=False)
            row |= {f"fitness.{name}": value for name, value in fitness}
        else:
            row["fitness"] = self.fitness
        row |= {"violation": self.violation, "error": self.error, "duration": self.duration}
        values = self.values or {f"x{at}": value for at, value in enumerate(self.solution)}
        row |= {f"values.{name}" if name in row else name: value for name, value in values.items()}
        if not isinstance(self.extras, dict):
            return row | {"extras": self.extras}
        return row | {f"extras.{name}": value for name, value in self.extras.items()}


class Front(list[Trial]):
    """The trials of a Pareto front, the best in the first objective first."""

    def rows(self) -> Iterator[dict[Any, Any]]:
        return map(Trial.row, self)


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
        objectives: Objectives | None = None,
        load_front: Callable[[], Sequence[Entry]] | Sequence[Entry] | None = None,
    ) -> None:
        """A callable is called on first use. `load_front` spares loading all for the front."""
        self._load, self._describe, self._maximize = load, describe, maximize
        self._objectives, self._load_front = objectives or Objectives(), load_front

    def __reduce__(self) -> tuple[Any, ...]:
        front = self._front if self._objectives else None
        return Trials, (self._loaded, self._describe, self._maximize, self._objectives, front)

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
        best = best_distinct(entries, count, self._objectives or self._maximize)
        return list(map(self._trial, best))

    @property
    def front(self) -> Front:
        """With one objective, it is the best feasible trial."""
        if not self._objectives:
            return Front(trial for trial in self.top(1) if not trial.violation)
        return Front(map(self._trial, self._front))

    @cached_property
    def _front(self) -> Sequence[Entry]:
        if self._load_front is None:
            return kept_front(self._loaded[1], self._entries(), self._objectives)
        return self._load_front() if callable(self._load_front) else self._load_front

    @cached_property
    def _loaded(self) -> Contents:
        return self._load() if callable(self._load) else self._load

    def _entries(self) -> Iterator[Entry]:
        return chain.from_iterable(self._loaded[0].blocks())

    def _trial(self, entry: Entry) -> Trial:
        return Trial.of(entry, self._describe(entry.candidate), self._objectives.names)


def kept_front(
    kept: Sequence[Entry], entries: Iterable[Entry], objectives: Objectives
) -> list[Entry]:
    """The front that a run has kept. Where there is none, as in a study's file, the log's."""
    if not kept:
        draws = [entry for entry in entries if not entry.answer.has_failed]
        firsts = {entry.candidate: entry for entry in reversed(draws)}
        kept = sorted(_averaged(firsts, draws), key=id_of)
    return front_of(kept, objectives)


def best_distinct(
    entries: Callable[[], Iterable[Entry]], count: int, goal: bool | Objectives
) -> list[Entry]:
    """Of equals, the earliest comes first. `entries` is read once, or twice if there is noise.

    `goal` is several objectives, or else whether to maximize the only one.
    """
    if count < 0:
        raise SpecError(f"top takes a count of 0 or more, not {count}")

    maximize = bool(goal)

    def best(among: Iterable[Entry], count: int) -> list[Entry]:
        if isinstance(goal, Objectives):
            return best_layers(among, count, goal)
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
                if not isinstance(goal, Objectives):  # One objective cannot rule out a point.
                    bar = rank(shortlist[-1].answer, maximize)
    return best(_averaged(leaders, entries()) if has_repeats else leaders.values(), count)


def _averaged(leaders: dict[bytes, Entry], entries: Iterable[Entry]) -> Iterator[Entry]:
    draws: dict[bytes, list[Answer]] = {candidate: [] for candidate in leaders}
    for entry in entries:
        if entry.candidate in draws and not entry.answer.has_failed:
            draws[entry.candidate].append(entry.answer)
    for candidate, first in leaders.items():
        if len(draws[candidate]) == 1:
            yield first
            continue
        values = list(map(mean, zip(*(draw.values for draw in draws[candidate]), strict=True)))
        violation = mean(max(draw.violation, 0.0) for draw in draws[candidate])
        answer = Answer.of(values, violation, first.answer.extras)
        answer.duration = first.answer.duration
        yield Entry(first.id, candidate, answer)
