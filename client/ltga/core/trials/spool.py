"""Blocks of entries in bounded memory: past a few megabytes they go to a temporary file."""

import bisect
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ltga.core.trials.entry import Entry, pack, unpack

MEMORY_BYTES = 2**23


class Block(NamedTuple):
    size: int  # in entries
    last_id: int
    data: bytes

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Block":
        return cls(len(entries), entries[-1].id, pack(entries))


class Spool:
    """Blocks are appended in the order of their ids."""

    def __init__(self, blocks: Iterable[Block] = ()) -> None:
        self._file = tempfile.SpooledTemporaryFile(MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._seeking = threading.Lock()
        self._offsets, self._counts = [0], [0]  # the bytes and entries before each block
        self._last_ids: list[int] = []
        self._latest: tuple[int, list[Entry]] = -1, []  # the block that was last indexed
        for block in blocks:
            self.append(block)

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (list(map(self._block, range(len(self._last_ids)))),)

    def __len__(self) -> int:
        return self._counts[-1]

    def __getitem__(self, place: int) -> Entry:
        number, latest = bisect.bisect(self._counts, place) - 1, self._latest
        if latest[0] != number:
            self._latest = latest = number, unpack(self._block(number).data)
        return latest[1][place - self._counts[number]]

    @property
    def next_id(self) -> int:
        return self._last_ids[-1] + 1 if self._last_ids else 0

    def append(self, block: Block) -> None:
        with self._seeking:
            self._file.seek(self._offsets[-1])
            self._file.write(block.data)
        self._offsets.append(self._offsets[-1] + len(block.data))
        self._counts.append(len(self) + block.size)
        self._last_ids.append(block.last_id)

    def blocks(self, first_id: int = 0) -> Iterator[list[Entry]]:
        """Of those that are there now, the ones that reach this id."""
        numbers = range(bisect.bisect_left(self._last_ids, first_id), len(self._last_ids))
        return (unpack(self._block(number).data) for number in numbers)

    def _block(self, number: int) -> Block:
        with self._seeking:
            self._file.seek(self._offsets[number])
            data = self._file.read(self._offsets[number + 1] - self._offsets[number])
        return Block(self._counts[number + 1] - self._counts[number], self._last_ids[number], data)
