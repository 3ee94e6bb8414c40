"""The evaluations that a search has used, for models to be fitted to."""

from array import array

import numpy as np

from ltga.engine.accounts.individual import Cohort, Fitness
from ltga.engine.kernels.arrays import Doubles

MOST_ROWS, MOST_BYTES = 2**18, 2**26


class Seen:
    """In the order used, failures included. Only the latest `capacity` are held."""

    def __init__(self, width: int) -> None:
        self.capacity = max(min(MOST_ROWS, MOST_BYTES // width), 1)
        self._width, self._count = width, 0
        self._rows, self._fitness = bytearray(), array("d")

    def __len__(self) -> int:
        """Of all that there have been."""
        return self._count

    def add(self, candidate: bytes, fitness: Fitness) -> None:
        self._rows += candidate
        self._fitness.extend(fitness)
        self._count += 1
        if not self._count % self.capacity:
            self._trim()

    def extend(self, candidates: list[bytes], fitness: Doubles) -> None:
        self._rows += b"".join(candidates)
        self._fitness.frombytes(fitness.tobytes())
        self._count += len(candidates)
        if self._count % self.capacity < len(candidates):
            self._trim()

    def since(self, first: int) -> Cohort:
        """A copy of those from this count on, as far as they are held."""
        count = max(min(self._count - first, self.capacity), 0)
        rows = self._rows[len(self._rows) - count * self._width :]
        fitness = self._fitness[len(self._fitness) - 2 * count :]
        return Cohort(
            np.frombuffer(rows, np.uint8).reshape(count, self._width),
            np.frombuffer(fitness).reshape(count, 2),
        )

    def _trim(self) -> None:
        del self._rows[: -self.capacity * self._width], self._fitness[: -2 * self.capacity]
