"""Trials as CSV, a block at a time."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ltga.core.errors import LtgaError
from ltga.core.log.records import Edition
from ltga.core.progress.csv_rows import write_rows
from ltga.core.trials.entry import Entry, unpack
from ltga.core.trials.sequence import Trial
from ltga.core.trials.table import csv_cell
from ltga.server.web.reading.columns import ID, extra, extra_names, extras_of, values_of
from ltga.server.web.reading.index import Reading, opened


class Rest(NamedTuple):
    """What remains of a download. It ends where the log did at its start."""

    edition: tuple[int, Edition]
    extras: list[str | None]  # their names
    only_failed: bool
    first_id: int
    last_id: int


def begin(path: Path, which: str) -> tuple[bytes, Rest | None]:
    """`which` is all, failed or front."""
    with opened(path) as reading:
        rows, index = reading.rows(which), reading.index
        found = (name for part in rows.parts for name in extra_names(rows.entries_of(part)))
        extras = list(dict.fromkeys(found))
        own = Trial(0, [], dict.fromkeys(reading.names(None)), objectives=index.objectives.names)
        titles = [*own.row(), *("extras" if name is None else f"extras.{name}" for name in extras)]
        if rows is not reading.trials:
            return _csv([titles, *_rows(reading, list(rows.entries()), extras)]), None
        edition = index.number, index.edition
        return _csv([titles]), Rest(edition, extras, which == "failed", 0, int(rows[ID][-1]))


def go_on(path: Path, rest: Rest) -> tuple[bytes, Rest | None]:
    with opened(path) as reading:
        number = reading.index.number
        if (number, reading.index.edition) != rest.edition:
            raise LtgaError("the run's objective changed during the download")
        block = next(reading.file.blocks(number, rest.first_id), None)
        wanted = [
            entry
            for entry in (unpack(block.data) if block else reading.file.recent(number))
            if rest.first_id <= entry.id <= rest.last_id
            and (not rest.only_failed or entry.answer.has_failed)
        ]
        text = _csv(_rows(reading, wanted, rest.extras))
    if block and block.last_id < rest.last_id:
        return text, rest._replace(first_id=block.last_id + 1)
    return text, None


def _rows(reading: Reading, entries: list[Entry], names: list[str | None]) -> Iterator[list[Any]]:
    """As `Trial.row` has them, in a fifth of the time."""
    blanks = [None] * len(reading.index.goals)
    values = values_of(entries, reading.index.variables, None, csv_cell)
    for entry, own, extras in zip(entries, values, extras_of(entries), strict=True):
        answer = entry.answer
        if answer.has_failed:
            outcome = [*blanks, 0.0, answer.cause]
        else:
            outcome = [*answer.values, max(0.0, answer.violation), ""]
        named = [csv_cell(extra(extras, name)) for name in names]
        yield [entry.id, *outcome, answer.duration, *own, *named]


def _csv(rows: Iterable[list[Any]]) -> bytes:
    write_rows(text := io.StringIO(), rows)
    return text.getvalue().encode()
