"""Between variables' positions and their coordinates, from 0 to 1, many at a time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ltga.core.choice import Choice
from ltga.core.domain import Domain

Matrix = NDArray[np.float64]  # a row for each candidate, and a column for each variable
Vector = NDArray[np.float64]  # an entry for each variable


@dataclass(frozen=True, eq=False)
class Scale:
    """A coordinate is (x - start) / length. x is the position, or else log(position + shift)."""

    first: Vector  # position
    last: Vector
    start: Vector
    length: Vector
    shift: Vector
    is_log: NDArray[np.bool_]
    is_stepped: NDArray[np.bool_]

    @classmethod
    def of(cls, domains: Sequence[Domain], counts: Vector) -> Scale:
        first, shift = np.zeros((2, len(counts)))
        last, start, end = counts - 1, first - 0.5, counts - 0.5
        is_log = np.zeros(len(counts), np.bool_)
        for variable, domain in enumerate(domains):
            if isinstance(domain, Choice) or domain.size == 1:
                continue
            if domain.step is None:
                first[variable] = start[variable] = domain.low
                last[variable] = end[variable] = domain.high
            if domain.log:
                is_log[variable] = True
                shift[variable] = offset = domain.low / domain.step if domain.step else 0.0
                start[variable] = math.log(max(start[variable] + offset, offset / 2))
                end[variable] = math.log(end[variable] + offset)
        length = np.maximum(end - start, np.finfo(np.float64).tiny)
        return cls(first, last, start, length, shift, is_log, np.isfinite(counts))

    def part(self, variables: NDArray[np.int64]) -> Scale:
        return Scale(*(getattr(self, field.name)[variables] for field in fields(self)))

    def coordinates(self, positions: Matrix) -> Matrix:
        if self._has_logs:
            positions = np.log(positions + self.shift, out=positions.copy(), where=self.is_log)
        return _within((positions - self.start) / self.length, 0.0, 1.0)

    def positions(self, coordinates: Matrix) -> Matrix:
        positions = self.start + _within(coordinates, 0.0, 1.0) * self.length
        if self._has_logs:
            positions = np.exp(positions, out=positions, where=self.is_log) - self.shift
        positions = np.where(self.is_stepped, np.floor(positions + 0.5), positions)
        # Rounding must not keep the bounds out of reach.
        positions = np.where(coordinates <= 0, self.first, positions)
        return np.where(coordinates >= 1, self.last, _within(positions, self.first, self.last))

    def snapped(self, coordinates: Matrix) -> Matrix:
        """Those of the nearest values."""
        coordinates = _within(coordinates, 0.0, 1.0)
        if not self._has_steps:
            return coordinates
        return np.where(self.is_stepped, self.coordinates(self.positions(coordinates)), coordinates)

    def spacing(self, coordinates: Matrix) -> Matrix:
        """Between neighbouring values there; 0 for a continuous variable."""
        steps = np.where(self.is_log, self.positions(coordinates) + self.shift, 1.0)
        return self.is_stepped / self.length / steps

    @cached_property
    def _has_steps(self) -> bool:
        return bool(self.is_stepped.any())

    @cached_property
    def _has_logs(self) -> bool:
        return bool(self.is_log.any())


def _within(numbers: Matrix, low: Vector | float, high: Vector | float) -> Matrix:
    """Several times quicker than np.clip on a few numbers."""
    within: Matrix = np.minimum(np.maximum(numbers, low), high)
    return within
