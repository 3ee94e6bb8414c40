"""Trials as the rows of a spreadsheet, and as JSON."""

import json
from collections.abc import Sequence
from typing import Any, TextIO

from ltga.core.progress.csv_rows import write_row, write_rows
from ltga.core.text import fields_of
from ltga.core.trials.sequence import Trial


def write_csv(file: TextIO, trials: Sequence[Trial], *, untold: bool = False) -> None:
    """`untold` ones get blank columns at the end, for their outcomes."""
    own = Trial(0, [], objectives=trials[0].objectives if trials else ()).row()
    columns = dict(own)
    for trial in trials:  # Any may bring a column of its own.
        columns |= trial.row()
    names = sorted(columns, key=lambda name: name.startswith("extras"))
    blanks = []
    if untold:
        names = ["id", *names[len(own) :]]
        blanks = [name for name in own if name not in ("id", "duration")]
    write_row(file, names + blanks)
    names += [None] * len(blanks)
    write_rows(file, (map(csv_cell, map(trial.row().get, names)) for trial in trials))


def json_of(trial: Trial) -> dict[str, Any]:
    """Its fields, with a fitness of several objectives by their names."""
    fields = fields_of(trial)
    if (objectives := fields.pop("objectives")) and fields["fitness"]:
        fields["fitness"] = dict(zip(objectives, fields["fitness"], strict=True))
    return fields


def csv_cell(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, list | dict) else value
