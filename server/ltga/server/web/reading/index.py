"""The columns of a checkpoint's log, kept between requests so that each block is read once."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ltga.core.log.calls import Calls, Description
from ltga.core.log.file import CheckpointFile
from ltga.core.log.records import Edition, Progress
from ltga.core.objectives import Objectives
from ltga.core.trials.entry import Entry, unpack
from ltga.core.trials.sequence import kept_front
from ltga.server.web.reading.columns import (
    DURATION,
    ERROR,
    ID,
    VIOLATION,
    Cells,
    Column,
    Places,
    cells,
    joined,
)

MOST_INDEXES, MOST_TRIALS = 32, 4_000_000  # that are kept, at about 60 bytes a trial


@dataclass
class Part:
    """A sealed block, which stays in the file, or else some entries at hand."""

    size: int
    last_id: int = 0
    checksum: int = 0
    entries: list[Entry] | None = None
    columns: dict[Column, Cells] = field(default_factory=dict)


class Index:
    """What does not change in one edition of a log."""

    def __init__(self, number: int, edition: Edition) -> None:
        self.number, self.edition = number, edition
        self.variables = edition.parsed_variables()
        self.objectives = Objectives(edition.objectives)
        self.goals = self.objectives or {"fitness": "maximize" if edition.maximize else "minimize"}
        self.signs = Objectives(self.goals).signs
        self.fitness = [Column("fitness", place) for place in range(len(self.goals))]
        self.usual = [ID, *self.fitness, VIOLATION, DURATION, ERROR]
        self.sealed: list[Part] = []
        self.calls = Calls()  # of a study
        self.study_key = ""

    def read_on(self, file: CheckpointFile) -> None:
        if self.sealed:
            last = next(file.blocks(self.number, self.sealed[-1].last_id), None)
            if not last or zlib.crc32(last.data) != self.sealed[-1].checksum:
                self.sealed = []  # It is another file under the same name.
        first_id = self.sealed[-1].last_id + 1 if self.sealed else 0
        for block in file.blocks(self.number, first_id):
            entries = unpack(block.data)
            usual = {column: cells(column, entries, None) for column in self.usual}
            self.sealed.append(Part(block.size, block.last_id, zlib.crc32(block.data), None, usual))


class Rows:
    """Trials in the order asked, each known by its place among them."""

    def __init__(self, file: CheckpointFile, index: Index, parts: list[Part]) -> None:
        self._file, self._index, self.parts = file, index, parts
        self._starts = np.cumsum([0, *(part.size for part in parts)])

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __getitem__(self, column: Column) -> Cells:
        for part in self.parts:
            if column not in part.columns:
                # Beside the usual ones, only the latest is kept.
                usual = {c: kept for c, kept in part.columns.items() if c in self._index.usual}
                found = cells(column, self.entries_of(part), self._index.variables)
                part.columns = usual | {column: found}
        return joined([part.columns[column] for part in self.parts])

    def at(self, places: Places) -> list[Entry]:
        numbers = np.searchsorted(self._starts, places, "right") - 1
        found: dict[int, Entry] = {}
        for number in set(numbers.tolist()):
            entries, start = self.entries_of(self.parts[number]), self._starts[number]
            found |= {place: entries[place - start] for place in places[numbers == number].tolist()}
        return [found[place] for place in places.tolist()]

    def entries(self) -> Iterator[Entry]:
        return (entry for part in self.parts for entry in self.entries_of(part))

    def entries_of(self, part: Part) -> list[Entry]:
        if part.entries is not None:
            return part.entries
        return unpack(next(self._file.blocks(self._index.number, part.last_id)).data)


class Reading:
    """A checkpoint at one moment."""

    def __init__(self, file: CheckpointFile, index: Index) -> None:
        self.file, self.index = file, index

    @cached_property
    def study(self) -> Description | None:
        return self.file.load("study", Description)

    @cached_property
    def progress(self) -> Progress:
        """A study has none, but of a run that it took over."""
        return (None if self.study else self.file.load("progress", Progress)) or Progress()

    @cached_property
    def settings(self) -> dict[str, Any]:
        stored = self.study.settings if self.study else self.file.load("identity", dict[str, Any])
        return stored or {}

    @cached_property
    def trials(self) -> Rows:
        self.index.read_on(self.file)
        recent = self.file.recent(self.index.number)
        return Rows(self.file, self.index, [*self.index.sealed, Part(len(recent), entries=recent)])

    @cached_property
    def front(self) -> list[Entry]:
        if not self.index.objectives:
            return []
        return kept_front(self.progress.kept, self.trials.entries(), self.index.objectives)

    @cached_property
    def pending(self) -> int:
        """The trials of a study that were asked for and not yet told."""
        if not self.study:
            return 0
        if self.index.study_key != self.study.key:
            self.index.calls, self.index.study_key = Calls(), self.study.key
        self.index.calls.read_on(self.file)
        return len(self.index.calls.pending)

    def rows(self, which: str) -> Rows:
        """The "front", or else the trials. Terms have none, and give the solutions kept."""
        if which != "front" and len(self.trials):
            return self.trials
        return self._rows_of(self.front if which == "front" else self.progress.kept)

    def names(self, most: int | None) -> list[str]:
        """Of the first variables."""
        variables = self.index.variables
        if variables and variables.named:
            return variables.plain_names[:most]
        count = len(variables or next((entry.candidate for entry in self.progress.kept), b""))
        return [f"x{place}" for place in range(count)[:most]]

    def _rows_of(self, entries: Sequence[Entry]) -> Rows:
        return Rows(self.file, self.index, [Part(len(entries), entries=list(entries))])


_indexes: dict[Path, Index] = {}  # the longest unused is first


@contextmanager
def opened(path: Path) -> Iterator[Reading]:
    """A queued run has no checkpoint yet, and reads as an empty one."""
    with ExitStack() as stack:
        if not (source := path).exists():
            source = Path(stack.enter_context(TemporaryDirectory()), "empty")
            source.touch()
        file = stack.enter_context(CheckpointFile(source, writes=False))
        stack.enter_context(file.transaction())
        editions = file.load("editions", list[Edition]) or [Edition("", maximize=True)]
        index = _indexes.pop(path, None)
        if not index or (index.number, index.edition) != (len(editions) - 1, editions[-1]):
            index = Index(len(editions) - 1, editions[-1])
        while len(_indexes) >= MOST_INDEXES or _kept_trials() > MOST_TRIALS:
            del _indexes[next(iter(_indexes))]
        _indexes[path] = index
        yield Reading(file, index)


def _kept_trials() -> int:
    return sum(part.size for index in _indexes.values() for part in index.sealed)
