"""A column of trials as an array, and the order that it puts them in."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.core.choice import Choice
from ltga.core.trials.entry import Entry
from ltga.core.variables import Variables

# Numbers with NaN where there is none, or else objects: numbers, texts and None.
Cells = NDArray[Any]
Places = NDArray[np.intp]

LONGEST_TEXT = 2000


class Column(NamedTuple):
    kind: str  # id, fitness, violation, duration, error, value or extra
    which: int | str | None = None  # the place of an objective or variable, or an extra's name

    @property
    def key(self) -> str:
        return self.kind if self.which is None else f"{self.kind}.{self.which}"


ID, VIOLATION, DURATION, ERROR = map(Column, ("id", "violation", "duration", "error"))


def cells(column: Column, entries: Sequence[Entry], variables: Variables | None) -> Cells:
    """A variable's cells are not its values, but are in their order."""
    answers = [entry.answer for entry in entries]
    match column:
        case "id", _:
            return np.array([entry.id for entry in entries], np.int64)
        case "duration", _:
            return np.array([answer.duration for answer in answers])
        case "value", int(place):
            return _sort_keys(place, entries, variables)
        case "extra", name:
            return _mixed([extra(each, name) for each in extras_of(entries)])
    values = np.array([answer.value for answer in answers])
    violations = np.array([answer.violation for answer in answers])
    has_failed = ~(np.isfinite(values) & np.isfinite(violations))
    if column == ERROR:
        causes = np.full(len(answers), None if has_failed.any() else np.nan)
        for at in np.flatnonzero(has_failed).tolist():
            causes[at] = sys.intern(answers[at].cause[:LONGEST_TEXT])
        return causes
    if column == VIOLATION:
        values = np.maximum(violations, 0.0)
    elif isinstance(column.which, int) and column.which:
        other = column.which - 1
        values = np.array([each.others[other] if each.others else np.nan for each in answers])
    return np.where(has_failed, np.nan, values)


def joined(parts: Sequence[Cells]) -> Cells:
    if any(part.dtype == object for part in parts):
        parts = [
            p if p.dtype == object else np.where(np.isnan(p), np.array(None), p) for p in parts
        ]
    return np.concatenate(parts)


def order(column: Cells, descending: bool, last: NDArray[np.bool_] | None = None) -> Places:
    """Equals stay as they came. Those marked `last` follow the rest, and empty cells follow all."""
    keys = _ranks(column.tolist()) if column.dtype == object else column
    places = np.argsort(-keys if descending else keys, kind="stable")
    if last is None:
        return places
    return places[np.argsort((last | np.isnan(keys))[places], kind="stable")]


def values_of(
    entries: Sequence[Entry],
    variables: Variables | None,
    most: int | None,
    shown: Callable[[Any], Any],
) -> Iterable[Sequence[Any]]:
    """For each entry, the first variables' values, with None for one that is inactive."""
    if not (entries and variables and variables.named):
        return [entry.candidate[:most] for entry in entries]
    codec, columns = variables.codec, []
    positions = zip(*[codec.positions(entry.candidate) for entry in entries], strict=True)
    active = codec.active(_matrix(entries, variables)).T[:most].tolist()
    for domain, column, are_active in zip(variables.domains, positions, active, strict=False):
        distinct = {at: shown(domain[at]) for at in set(column)}
        columns.append(
            [distinct[at] if on else None for at, on in zip(column, are_active, strict=True)]
        )
    return zip(*columns, strict=True)


def extras_of(entries: Sequence[Entry]) -> list[Any]:
    """One call for all, which is several times quicker."""
    parsed: list[Any] = json.loads(f"[{','.join(e.answer.extras or '{}' for e in entries)}]")
    return parsed


def extra_names(entries: Sequence[Entry]) -> dict[str | None, None]:
    """In the order in which they first appear."""
    parsed = extras_of([entry for entry in entries if entry.answer.extras])
    return {name: None for each in parsed for name in (each if isinstance(each, dict) else [None])}


def extra(extras: Any, name: int | str | None) -> Any:
    """None names the extras that are no dict, and so have no names."""
    if isinstance(extras, dict):
        return extras.get(name)
    return extras if name is None else None


def cell(value: object) -> float | str | None:
    """A number that a browser holds exactly, or else a text."""
    if isinstance(value, str):
        return value[:LONGEST_TEXT]
    if value is None or (type(value) is int and abs(value) <= 2**53):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    return json.dumps(value, ensure_ascii=False)[:LONGEST_TEXT]


def value_cell(value: Any) -> float | str | None:
    """None is a choice like any other, where an empty cell means an inactive variable."""
    return cell("null" if value is None else value)


def _sort_keys(place: int, entries: Sequence[Entry], variables: Variables | None) -> Cells:
    if variables is None or not variables.named:
        return np.array([entry.candidate[place] for entry in entries], np.float64)
    rows, codec = _matrix(entries, variables), variables.codec
    if isinstance(domain := variables.domains[place], Choice):
        keys = _ranks(list(map(value_cell, domain.plain_values)))[rows[:, place]]
    else:
        keys = codec.coordinates(rows)[:, place]
    return np.where(codec.active(rows)[:, place], keys, np.nan)


def _matrix(entries: Sequence[Entry], variables: Variables) -> NDArray[np.uint8]:
    joined = b"".join([entry.candidate for entry in entries])
    return np.frombuffer(joined, np.uint8).reshape(-1, variables.width)


def _mixed(values: list[Any]) -> Cells:
    if {type(value) for value in values} <= {float, type(None)}:
        return np.array(values, np.float64)
    return np.array(list(map(cell, values)), object)


def _ranks(values: list[Any]) -> Cells:
    """Numbers come before texts."""
    distinct = {value for value in values if value is not None and value == value}
    ordered = sorted(distinct, key=lambda value: (isinstance(value, str), value))
    ranks = {value: float(rank) for rank, value in enumerate(ordered)}
    return np.array([ranks.get(value, np.nan) for value in values])
