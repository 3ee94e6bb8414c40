"""A checkpoint's trials, read without disturbing a run that is writing it."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from ltga.core.errors import SpecError
from ltga.core.log.calls import noted_front
from ltga.core.log.file import CheckpointFile
from ltga.core.log.records import Edition, Progress
from ltga.core.objectives import Objectives
from ltga.core.trials.entry import Entry, unpack
from ltga.core.trials.sequence import Trial, Trials, best_distinct, describe, kept_front
from ltga.core.trials.spool import Block, Spool


class StoredLog:
    """One edition, counted from 0, or else the latest. Read it within the file's transaction."""

    def __init__(self, file: CheckpointFile, number: int | None = None) -> None:
        editions = file.load("editions", list[Edition]) or [Edition("", maximize=True)]
        self._file, self._latest = file, len(editions) - 1
        self._number = self._latest if number is None else number
        if not 0 <= self._number <= self._latest:
            raise SpecError(f"{file.path} has the editions 0 to {self._latest}, not {number}")
        self._maximize = editions[self._number].maximize
        self.objectives = Objectives(editions[self._number].objectives)
        self._describe = partial(describe, editions[self._number].parsed_variables())

    def trials(self) -> Trials:
        """All of them, to outlive the file."""
        spool = Spool(self._file.blocks(self._number))
        if recent := self._recent():
            spool.append(Block.of(recent))
        return Trials((spool, self._kept()), self._describe, self._maximize, self.objectives)

    def since(self, first_id: int) -> Iterator[Trial]:
        return (self._trial(entry) for entry in self._entries(first_id) if entry.id >= first_id)

    def top(self, count: int) -> Iterator[Trial]:
        entries = self._entries if next(self._entries(), None) else self._kept
        return map(self._trial, best_distinct(entries, count, self.objectives or self._maximize))

    def front(self) -> Iterator[Trial]:
        """With one objective, it is the best feasible trial."""
        if not self.objectives:
            return (trial for trial in self.top(1) if not trial.violation)
        return map(self._trial, kept_front(self._kept(), self._entries(), self.objectives))

    def _entries(self, first_id: int = 0) -> Iterator[Entry]:
        blocks = self._file.blocks(self._number, first_id)
        yield from chain.from_iterable(unpack(block.data) for block in blocks)
        yield from self._recent()

    def _recent(self) -> list[Entry]:
        return self._file.recent(self._number) if self._number == self._latest else []

    def _kept(self) -> list[Entry]:
        if self._file.read("study"):  # Any progress is of a run that the study took over.
            return noted_front(self._file) if self._number == self._latest else []
        progress = self._file.load("progress", Progress)
        return progress.kept if progress and self._number == self._latest else []

    def _trial(self, entry: Entry) -> Trial:
        return Trial.of(entry, self._describe(entry.candidate), self.objectives.names)
