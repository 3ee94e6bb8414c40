"""The fitness of recent candidates, in bounded memory."""

import hashlib

from ltga.engine.accounts.individual import FAILED, Fitness, as_fitness

CAPACITY = 500_000  # always remembered; at most twice as many are
ENTRY_BYTES = 300
_LONGEST_KEY = 128
_FAILED = complex(*FAILED)


def key_of(candidate: bytes) -> bytes:
    if len(candidate) <= _LONGEST_KEY:
        return candidate
    return hashlib.sha256(candidate).digest()


class Cache:
    """It holds a fitness as a complex number, which the garbage collector need never visit."""

    def __init__(self) -> None:
        self._newer: dict[bytes, complex] = {}
        self._older: dict[bytes, complex] = {}

    def __len__(self) -> int:
        return len(self._newer) + len(self._older)

    def get(self, key: bytes) -> Fitness | None:
        if (held := self._newer.get(key)) is None and (held := self._older.get(key)) is None:
            return None
        return FAILED if held == _FAILED else as_fitness((held.real, held.imag))

    def put(self, key: bytes, fitness: Fitness) -> None:
        if len(self._newer) == CAPACITY:
            self._older, self._newer = self._newer, {}
        self._newer[key] = complex(*fitness)
