"""A page of trials in any order, and the latest errors among them."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ltga.core.trials.entry import Entry
from ltga.server.web.reading.columns import (
    DURATION,
    ERROR,
    ID,
    VIOLATION,
    Column,
    cell,
    extra,
    extra_names,
    order,
    value_cell,
    values_of,
)
from ltga.server.web.reading.index import Reading, Rows, opened

PAGE = 15
MOST_VARIABLES, MOST_EXTRAS = 50, 20  # as columns; a download has all
MOST_ERRORS = 8


def table(path: Path, which: str, sort: str, descending: bool, page: int) -> dict[str, Any]:
    """`which` is all, failed or front. Without `sort`, the best come first."""
    with opened(path) as reading:
        rows, index = reading.rows(which), reading.index
        labels = _columns(reading, rows)
        column = next((column for column in labels if column.key == sort), None)
        if column is None:
            best = index.fitness[0], bool(index.signs[0] > 0)
            column, descending = (ID, True) if which == "failed" else best
        is_infeasible = rows[VIOLATION] > 0 if column in index.fitness else None
        places = order(rows[column], descending, is_infeasible)
        has_failed = np.isnan(rows[VIOLATION])
        if which == "failed":
            places = places[has_failed[places]]
        page = min(page, max(len(places) - 1, 0) // PAGE)
        shown = rows.at(places[page * PAGE :][:PAGE])
        values = values_of(shown, index.variables, MOST_VARIABLES, value_cell)
        return {
            "columns": [{"key": column.key, "label": label} for column, label in labels.items()],
            "rows": [
                _row(reading, *pair, list(labels)) for pair in zip(shown, values, strict=True)
            ],
            "sort": column.key,
            "descending": descending,
            "page": page,
            "page_size": PAGE,
            "total": len(places),
            "are_trials": bool(len(reading.trials)),
            "has_more_variables": len(reading.names(MOST_VARIABLES + 1)) > MOST_VARIABLES,
        }


def errors(path: Path) -> dict[str, Any]:
    """The distinct ones, the latest first."""
    with opened(path) as reading:
        trials = reading.trials
        failed = np.flatnonzero(np.isnan(trials[VIOLATION]))[::-1]
        texts, ids = trials[ERROR][failed].tolist(), trials[ID][failed]
        latest = islice(Counter(texts).items(), MOST_ERRORS)
        listed = [{"text": t, "count": n, "id": int(ids[texts.index(t)])} for t, n in latest]
        return {"errors": listed, "total": len(texts)}


def _columns(reading: Reading, rows: Rows) -> dict[Column, str]:
    """With their labels. One that would be empty is left out."""
    index = reading.index
    columns = {ID: "#", **dict(zip(index.fitness, index.goals, strict=True))}
    if (rows[VIOLATION] > 0).any():
        columns[VIOLATION] = "violation"
    names = reading.names(MOST_VARIABLES)
    columns |= {Column("value", place): name for place, name in enumerate(names)}
    ends = [entry for part in (rows.parts[0], rows.parts[-1]) for entry in rows.entries_of(part)]
    for name in islice(extra_names(ends), MOST_EXTRAS):
        columns[Column("extra", name)] = "extras" if name is None else name
    if rows[DURATION].any():
        columns[DURATION] = "duration"
    if np.isnan(rows[VIOLATION]).any():
        columns[ERROR] = "error"
    return columns


def _row(reading: Reading, entry: Entry, values: Sequence[Any], columns: list[Column]) -> list[Any]:
    answer = entry.answer
    found: dict[Column, Any] = {ID: entry.id, DURATION: answer.duration}
    if answer.has_failed:
        found[ERROR] = answer.cause
    else:
        found |= zip(reading.index.fitness, answer.values, strict=False)
        found[VIOLATION] = max(answer.violation, 0.0)
    found |= {Column("value", place): value for place, value in enumerate(values)}
    extras = json.loads(answer.extras or "{}")
    return [cell(extra(extras, c.which) if c.kind == "extra" else found.get(c)) for c in columns]
