"""The fitness of recent candidates, in bounded memory."""

import hashlib

from ltga.engine.accounts.individual import Fitness

CAPACITY = 500_000  # always remembered; at most twice as many are
ENTRY_BYTES = 300
_LONGEST_KEY = 128


def key_of(candidate: bytes) -> bytes:
    if len(candidate) <= _LONGEST_KEY:
        return candidate
    return hashlib.sha256(candidate).digest()


class Cache:
    def __init__(self) -> None:
        self._newer: dict[bytes, Fitness] = {}
        self._older: dict[bytes, Fitness] = {}

    def __len__(self) -> int:
        return len(self._newer) + len(self._older)

    def get(self, key: bytes) -> Fitness | None:
        return self._newer.get(key) or self._older.get(key)

    def put(self, key: bytes, fitness: Fitness) -> None:
        if len(self._newer) == CAPACITY:
            self._older, self._newer = self._newer, {}
        self._newer[key] = fitness
