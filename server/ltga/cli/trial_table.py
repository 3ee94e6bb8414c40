"""Trials as the rows of a spreadsheet."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from ltga.core.progress.csv_rows import write_row
from ltga.core.trials.sequence import Trial


def write_csv(trials: Sequence[Trial], *, untold: bool = False) -> None:
    """`untold` ones get blank columns at the end, for their outcomes."""
    own = Trial(0, []).row()
    columns = dict(own)
    for trial in trials:  # Any may bring a column of its own.
        columns |= trial.row()
    names = sorted(columns, key=lambda name: name.startswith("extras"))
    blanks = []
    if untold:
        names, blanks = ["id", *names[len(own) :]], ["fitness", "violation", "error"]
    write_row(sys.stdout, names + blanks)
    for trial in trials:
        write_row(sys.stdout, map(_cell, [*map(trial.row().get, names), *[None] * len(blanks)]))


def _cell(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, list | dict) else value
