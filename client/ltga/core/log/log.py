"""Every evaluation of a run, written as it arrives.

Answers arrive in any order, and are *recent* at first. Once all before some id are there, those
are sealed into a block, which is compact, quick to read, and never changes.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain, dropwhile, islice

from ltga.core.log.file import CheckpointFile
from ltga.core.trials.entry import Entry, id_of
from ltga.core.trials.spool import Block, Spool

BLOCK_ENTRIES, BLOCK_BYTES = 2**12, 2**22


def block_size(width: int) -> int:
    """How many entries make a block, if a candidate has so many bytes."""
    return max(min(BLOCK_ENTRIES, BLOCK_BYTES // width), 1)


class Log:
    """With a file, it is that file's latest `edition`, and begins with what is there."""

    def __init__(self, file: CheckpointFile | None = None, edition: int = 0) -> None:
        self._file, self._edition = file, edition
        self._sealed = Spool(file.blocks(edition) if file else ())
        self._recent = {entry.id: entry for entry in file.recent(edition)} if file else {}
        self._unwritten: list[Entry] = []

    def __len__(self) -> int:
        return len(self._sealed) + len(self._recent)

    @property
    def next_id(self) -> int:
        return max(self._recent, default=self._sealed.next_id - 1) + 1

    @property
    def recent(self) -> list[Entry]:
        first = self._sealed.next_id  # Ctrl-C may have cut `seal` short.
        return [self._recent[id_] for id_ in sorted(self._recent) if id_ >= first]

    def blocks(self, first_id: int = 0) -> Iterator[list[Entry]]:
        """Of the entries that are there now, in order. The first may begin before that id."""
        return chain(self._sealed.blocks(first_id), [self.recent])

    def entries(self, first_id: int = 0) -> Iterator[Entry]:
        every = chain.from_iterable(self.blocks(first_id))
        return dropwhile(lambda entry: entry.id < first_id, every)

    def add(self, entry: Entry) -> None:
        """Its id must be new, and past the sealed ones. It is in the file after `flush`."""
        self._recent[entry.id] = entry
        if self._file:
            self._unwritten.append(entry)

    def extend(self, entries: Iterable[Entry], width: int) -> None:
        """With many, in the order of their ids."""
        remaining = iter(entries)
        while block := list(islice(remaining, block_size(width))):
            self._recent |= {entry.id: entry for entry in block}
            self.seal(self.next_id)

    def flush(self) -> None:
        if self._file and self._unwritten:
            self._file.add_recent(self._unwritten)
            self._unwritten = []

    def seal(self, before: int) -> None:
        """No entry with a lower id may come later."""
        recent = self.recent
        if not (whole := recent[: bisect_left(recent, before, key=id_of)]):
            return
        block, rest = Block.of(whole), recent[len(whole) :]
        if self._file:
            with self._file.transaction():
                self._file.add_block(self._edition, block)
                self._file.replace_recent(rest)
        self._sealed.append(block)
        self._recent, self._unwritten = {entry.id: entry for entry in rest}, []

    def forget_errors(self, first_id: int) -> None:
        """Of the recent entries from this id on, so that they are asked for again."""
        kept = [entry for entry in self.recent if entry.id < first_id or not entry.answer.error]
        if self._file:
            self._file.replace_recent(kept)
        self._recent, self._unwritten = {entry.id: entry for entry in kept}, []

    def finish(self) -> Spool:
        """All the entries, to outlive the file. Only the recent ones stay in the log."""
        spool, recent, self._sealed = self._sealed, self.recent, Spool()
        if recent:
            spool.append(Block.of(recent))
        return spool
