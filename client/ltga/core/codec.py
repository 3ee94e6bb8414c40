"""Between rows of bytes, which the search works on, and each variable's position or coordinate.

Byte i of a row is the position of variable i's value. A *wide* variable has too many values for
that. Its byte is the nearest of `LEVELS` evenly spread levels, and its exact position follows in
eight bytes at the row's end: an integer, or a continuous variable's value itself. A discrete
search changes only the level. The variable then takes that level's own value, since the exact
position counts only while it belongs to the level.
"""

import math
import struct
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.choice import Choice
from ltga.core.conditions import Condition
from ltga.core.domain import Domain
from ltga.core.limits import MAX_ALPHABET
from ltga.core.scale import Matrix, Scale

Rows = NDArray[np.uint8]  # a candidate in each

LEVELS = 16
EXACT_BYTES = 8


def alphabet_size(domain: Domain) -> int:
    return int(domain.size) if domain.size <= MAX_ALPHABET else LEVELS


class Codec:
    """A coordinate runs from 0 to 1 along a variable's own scale, linear or logarithmic.

    Each value of a discrete variable owns an interval and has its coordinate inside, so uniform
    coordinates give a fair sample of any variable.
    """

    def __init__(
        self, sizes: NDArray[np.int32], domains: Sequence[Domain], conditions: Sequence[Condition]
    ) -> None:
        """`domains` is empty for variables without names."""
        self.conditions = conditions
        self.sizes, self._count = sizes, len(sizes)
        # How many values each variable has; infinity if it is continuous.
        self.counts = np.array([domain.size for domain in domains] or sizes, np.float64)
        # Whether near coordinates mean near values. Two values have no order to speak of.
        self.ordered = (self.counts > 2) & np.array(
            [not isinstance(domain, Choice) or domain.is_ordered for domain in domains] or False
        )
        self.wide = np.flatnonzero(self.counts > MAX_ALPHABET)
        self.width = self._count + EXACT_BYTES * len(self.wide)
        self._continuous = np.isinf(self.counts[self.wide])
        self._exact = "<" + "".join(np.where(self._continuous, "d", "Q"))
        last = [
            0 if math.isinf(domains[v].size) else domains[v].size - 1 for v in self.wide.tolist()
        ]
        self._last_steps = np.array(last, np.uint64)
        self.scale = Scale.of(domains, self.counts)
        self._wide_scale = self.scale.part(self.wide)

    def positions(self, row: bytes) -> list[Any]:
        """Each variable's exact position in one canonical row."""
        positions = list(row[: self._count])
        for variable, exact in zip(
            self.wide.tolist(), struct.unpack_from(self._exact, row, self._count), strict=True
        ):
            positions[variable] = exact
        return positions

    def row_of(self, positions: Sequence[Any]) -> NDArray[np.uint8]:
        """The inverse of `positions`."""
        exact = struct.pack(self._exact, *(positions[variable] for variable in self.wide.tolist()))
        numbers = np.array([positions], np.float64)
        rows = self._join(numbers, np.frombuffer(exact, "<u8")[np.newaxis])
        row: NDArray[np.uint8] = self.canonical(rows)[0]
        return row

    def rows_of(self, positions: Matrix) -> Rows:
        """As `row_of` for many, whose positions doubles hold exactly."""
        return self.canonical(self._join(positions.copy(), self._words(positions[:, self.wide])))

    def coordinates(self, rows: Rows) -> Matrix:
        numbers = rows[:, : self._count].astype(np.float64)
        if len(self.wide):
            numbers[:, self.wide] = self._numbers(self._exact_part(self._settled(rows)))
        return self.scale.coordinates(numbers)

    def rows_at(self, coordinates: Matrix, base: Rows | None = None) -> Rows:
        """The nearest values; a coordinate outside 0 to 1 gives a bound itself.

        Where a coordinate is that of the same row in `base`, the value is exactly that row's,
        free of rounding. Inactive variables keep their values: see `canonical`.
        """
        numbers = self.scale.positions(coordinates)
        exact = self._words(numbers[:, self.wide])
        if base is not None and len(self.wide):
            same = (coordinates == self.coordinates(base))[:, self.wide]
            exact = np.where(same, self._exact_part(self._settled(base)), exact)
            numbers[:, self.wide] = self._numbers(exact)
        return self._join(numbers, exact)

    def widened(self, positions: Rows) -> Rows:
        """Whole rows from a byte for each variable."""
        if not len(self.wide):
            return positions
        exact = self._level_words[positions[:, self.wide], np.arange(len(self.wide))]
        return np.hstack([positions, np.ascontiguousarray(exact).view(np.uint8)])

    def active(self, rows: NDArray[np.integer]) -> NDArray[np.bool_]:
        active = np.ones((len(rows), self._count), np.bool_)
        for child, parent, allowed in self.conditions:
            active[:, child] &= active[:, parent] & allowed[rows[:, parent]]
        return active

    def canonical(self, rows: Rows) -> Rows:
        """Rows that stand for the same candidate become the same bytes.

        An inactive variable rests in the middle of its range, a fair start for when it wakes.
        """
        if len(self.wide):
            rows = self._settled(rows)
        if self.conditions:
            rows = np.where(self.active(rows)[:, self.owners], rows, self.middle)
        return rows

    @cached_property
    def owners(self) -> NDArray[np.int64]:
        """The variable that each byte of a row belongs to."""
        return np.concatenate([np.arange(self._count), self.wide.repeat(EXACT_BYTES)])

    @cached_property
    def middle(self) -> Rows:
        return self.rows_at(np.full((1, self._count), 0.5))

    @cached_property
    def _level_words(self) -> NDArray[np.uint64]:
        """The exact position of each level of each wide variable."""
        levels = np.linspace(0, 1, LEVELS)[:, np.newaxis].repeat(len(self.wide), axis=1)
        return self._words(self._wide_scale.positions(levels))

    def _settled(self, rows: Rows) -> Rows:
        """With each wide variable's level and exact position in agreement."""
        exact, levels = self._exact_part(rows), rows[:, self.wide]
        numbers, scale = self._numbers(exact), self._wide_scale
        inside = np.fmin(np.fmax(numbers, scale.first), scale.last)
        stands = (self._levels(inside) == levels) & (inside == numbers)
        if stands.all():
            return rows
        exact = np.where(stands, exact, self._level_words[levels, np.arange(len(self.wide))])
        settled = np.hstack([rows[:, : self._count], np.ascontiguousarray(exact).view(np.uint8)])
        settled[:, self.wide] = self._levels(self._numbers(exact))
        return settled

    def _join(self, numbers: Matrix, exact: NDArray[np.uint64]) -> Rows:
        numbers[:, self.wide] = self._levels(numbers[:, self.wide])
        return np.hstack([numbers.astype(np.uint8), np.ascontiguousarray(exact).view(np.uint8)])

    def _levels(self, numbers: Matrix) -> Matrix:
        return np.rint(self._wide_scale.coordinates(numbers) * (LEVELS - 1))

    def _exact_part(self, rows: Rows) -> NDArray[np.uint64]:
        return np.ascontiguousarray(rows[:, self._count :]).view("<u8")

    def _numbers(self, words: NDArray[np.uint64]) -> Matrix:
        return np.where(self._continuous, words.view("<f8"), words)

    def _words(self, numbers: Matrix) -> NDArray[np.uint64]:
        # Past 2^53 a double may round the last step up, even beyond what 64 bits hold.
        is_last = self._continuous | (numbers >= self._wide_scale.last)
        steps = np.where(is_last, 0, numbers).astype("<u8") + is_last * self._last_steps
        return np.where(self._continuous, (numbers + 0.0).astype("<f8").view("<u8"), steps)
