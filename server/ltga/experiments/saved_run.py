"""What pictures are drawn from: a run's result or updates, or a file of them."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import msgspec

from ltga.core.errors import SpecError
from ltga.core.instance_file import decode_text, read_file
from ltga.core.log.file import CheckpointFile
from ltga.core.log.records import Progress
from ltga.core.objectives import Objectives
from ltga.core.progress.sink import FRONT_MEASURES, MEASURES
from ltga.core.result import Result
from ltga.core.update import Merge, Update

_DRAWN = ("best_fitness", "evaluations", "seconds", "generation")
_SQLITE = b"SQLite format 3"


class _Fitness(msgspec.Struct):
    """Stricter than an update or a result, whose fitness may be of any type."""

    best_fitness: float | list[float] | None


@dataclass
class SavedRun:
    history: list[Update] = field(default_factory=list)  # from the first solution on
    names: list[str] = field(default_factory=list)  # positions, where the variables have none
    tree: list[Merge] = field(default_factory=list)
    groups: list[list[int]] = field(default_factory=list)  # that were learned to interact
    group_names: list[str] = field(default_factory=list)  # what the numbers in `groups` stand for

    @classmethod
    def of(cls, *records: Result | Update) -> SavedRun:
        """The latest of everything, from updates or a result, or updates and then a result."""
        run = cls()
        for record in records:
            if record.best_solution:
                run.names = list(map(str, record.best_values or range(len(record.best_solution))))
            run.tree = record.tree or run.tree
            if isinstance(record, Result):
                run.history = list(record.history) or run.history
                # The best solution names only its active variables, and a group may hold others.
                groups = [list(map(str, group)) for group in record.interactions]
                places = {
                    name: at for at, name in enumerate(dict.fromkeys(chain(run.names, *groups)))
                }
                run.group_names = list(places)
                run.groups = [[places[name] for name in group] for group in groups]
            else:
                run.history.append(record)
        run.history = [update for update in run.history if update.best_fitness is not None]
        if run.tree and len(run.names) != len(run.tree) + 1:
            run.names = list(map(str, range(len(run.tree) + 1)))
        return run

    @classmethod
    def read(cls, path: str) -> SavedRun:
        """A checkpoint's history, or what --json, --jsonl or --csv (named *.csv) wrote."""
        if is_checkpoint(Path(path)):
            with CheckpointFile(path, writes=False) as file, file.transaction():
                if file.read("study"):
                    raise SpecError(f"{path} is a study, with no updates; `ltga view` draws it")
                progress = file.load("progress", Progress) or Progress()
            return cls.of(*progress.history, progress.latest)
        content = read_file(path)
        try:
            text = decode_text(content)
            return cls.of(*(_csv_records if path.lower().endswith(".csv") else _json_records)(text))
        except (ValueError, csv.Error, RecursionError) as error:
            raise SpecError(f"{path} is not a run's result or progress: {error}") from None


def is_checkpoint(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


def _json_records(text: str) -> Iterable[Result | Update]:
    for record in msgspec.json.Decoder(dict[str, object]).decode_lines(text):
        if "best_fitness" not in record:
            raise ValueError("it has no best_fitness")
        msgspec.convert(record, _Fitness)
        is_result = "stop_reason" in record
        if is_result:
            yield msgspec.convert(record, Result, dec_hook=lambda _, given: Objectives.parse(given))
        else:
            yield msgspec.convert(record, Update)


def _csv_records(text: str) -> Iterable[Update]:
    rows = csv.DictReader(filter(str.strip, text.splitlines()))
    for name in _DRAWN:
        if rows.fieldnames and name not in rows.fieldnames:
            raise ValueError(f"its first line must name the column {name}, between commas")
    for row in rows:
        numbers: dict[str, object] = {
            name: row[name] for name in (*MEASURES, *FRONT_MEASURES) if row.get(name)
        }
        numbers["best_fitness"] = float(best) if (best := row["best_fitness"]) else None
        yield msgspec.convert(numbers, Update, strict=False)
