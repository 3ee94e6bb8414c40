"""The evaluations that a search has used, for models to be fitted to."""

from array import array
from collections.abc import Sequence

import numpy as np

from ltga.core.log.log import block_size
from ltga.core.trials.entry import Entry
from ltga.engine.accounts.individual import Cohort
from ltga.engine.kernels.arrays import Doubles

MOST_ROWS, MOST_BYTES = 2**18, 2**26


class Seen:
    """In the order used, failures included. Only the latest `capacity` are held.

    A fitness is the feasibility, and then a value for each of the `signs`.
    """

    def __init__(self, width: int, signs: Sequence[float] = (1.0,)) -> None:
        self.capacity = max(min(MOST_ROWS, MOST_BYTES // width), 1)
        self._width, self._signs, self._count = width, signs, 0
        self._columns = 1 + len(signs)
        self._rows, self._fitness = bytearray(), array("d")
        self._pending: list[Entry] = []  # Many at once are far quicker to put in rows.
        self._most_pending = block_size(width)

    def __len__(self) -> int:
        """Of all that there have been."""
        return self._count + len(self._pending)

    def add(self, entry: Entry) -> None:
        self._pending.append(entry)
        if len(self._pending) == self._most_pending:
            self.extend([])

    def extend(self, entries: list[Entry]) -> Doubles:
        """Gives their fitness, a row for each."""
        every, self._pending = self._pending + entries, []
        values = np.array([entry.answer.value for entry in every])
        violations = np.array([entry.answer.violation for entry in every])
        fitness = np.column_stack([np.where(violations > 0, -violations, 0.0), values])
        if missing := (0.0,) * (len(self._signs) - 1):
            others = np.array([entry.answer.others or missing for entry in every])
            fitness = np.hstack([fitness, others.reshape(-1, len(missing))])
        fitness[:, 1:] *= self._signs
        fitness[~(np.isfinite(values) & np.isfinite(violations))] = -np.inf
        self._rows += b"".join([entry.candidate for entry in every])
        self._fitness.frombytes(fitness.tobytes())
        self._count += len(every)
        if len(self._rows) >= 2 * self.capacity * self._width:
            del self._rows[: -self.capacity * self._width]
            del self._fitness[: -self.capacity * self._columns]
        return fitness[len(every) - len(entries) :]

    def since(self, first: int) -> Cohort:
        """A copy of those from this count on, as far as they are held."""
        self.extend([])
        count = max(min(self._count - first, self.capacity), 0)
        rows = self._rows[len(self._rows) - count * self._width :]
        fitness = self._fitness[len(self._fitness) - self._columns * count :]
        return Cohort(
            np.frombuffer(rows, np.uint8).reshape(count, self._width),
            np.frombuffer(fitness).reshape(count, self._columns),
        )
