"""Trials as CSV, a block at a time."""

import io
from pathlib import Path
from typing import NamedTuple

from ltga.core.errors import LtgaError
from ltga.core.log.records import Edition
from ltga.core.progress.csv_rows import write_row
from ltga.core.trials.entry import Entry, unpack
from ltga.core.trials.sequence import Trial, describe
from ltga.core.trials.table import write_trials
from ltga.server.web.reading.columns import ID, extra_names
from ltga.server.web.reading.index import Reading, opened


class Rest(NamedTuple):
    """What remains of a download. It ends where the log did at its start."""

    edition: tuple[int, Edition]
    columns: list[str]
    only_failed: bool
    first_id: int
    last_id: int


def begin(path: Path, which: str) -> tuple[bytes, Rest | None]:
    """`which` is all, failed or front."""
    with opened(path) as reading:
        rows, index = reading.rows(which), reading.index
        extras = {name: None for part in rows.parts for name in extra_names(rows.entries_of(part))}
        values = dict.fromkeys(reading.names(2**63))
        named = {name: None for name in extras if name is not None}
        columns = list(Trial(0, [], values, extras=named, objectives=index.objectives.names).row())
        columns += ["extras"] * (None in extras and "extras" not in columns)
        write_row(header := io.StringIO(), columns)
        if rows is not reading.trials:
            return header.getvalue().encode() + _csv(reading, list(rows.entries()), columns), None
        rest = Rest((index.number, index.edition), columns, which == "failed", 0, int(rows[ID][-1]))
        return header.getvalue().encode(), rest


def go_on(path: Path, rest: Rest) -> tuple[bytes, Rest | None]:
    with opened(path) as reading:
        number = reading.index.number
        if (number, reading.index.edition) != rest.edition:
            raise LtgaError("the run's objective changed during the download")
        block = next(reading.file.blocks(number, rest.first_id), None)
        entries = unpack(block.data) if block else reading.file.recent(number)
        wanted = [entry for entry in entries if rest.first_id <= entry.id <= rest.last_id]
        wanted = [entry for entry in wanted if entry.answer.has_failed or not rest.only_failed]
        text = _csv(reading, wanted, rest.columns)
    if block and block.last_id < rest.last_id:
        return text, rest._replace(first_id=block.last_id + 1)
    return text, None


def _csv(reading: Reading, entries: list[Entry], columns: list[str]) -> bytes:
    variables, names = reading.index.variables, reading.index.objectives.names
    trials = (Trial.of(entry, describe(variables, entry.candidate), names) for entry in entries)
    write_trials(text := io.StringIO(), trials, columns)
    return text.getvalue().encode()
