"""The regression sees a long range of values as a few levels, which keeps its tables small."""

import math

import numpy as np
from numpy.typing import NDArray

from ltga.core.terms import Terms
from ltga.engine.kernels.arrays import Bytes, Doubles, Ints
from ltga.engine.model.regression.design import Group

RANGE_LEVELS = 8
LONGEST_ALPHABET = 32  # A longer one is taken for a range.
MOST_ENTRIES = 2**14  # of a table over the variables' own values


class Levels:
    def __init__(self, sizes: Ints, ordered: NDArray[np.bool_]) -> None:
        self._sizes = sizes
        is_range = ordered | (sizes > LONGEST_ALPHABET)
        self.counts: Ints = np.where(is_range, np.minimum(sizes, RANGE_LEVELS), sizes)
        self.contrasts = int(self.counts.sum()) - len(sizes)

    def of(self, rows: Bytes) -> Bytes:
        counts, sizes = self.counts.astype(np.uint16), self._sizes.astype(np.uint16)
        return (rows * counts // sizes).astype(np.uint8)

    def allows(self, group: Group) -> bool:
        return math.prod(self._sizes[list(group)].tolist()) <= MOST_ENTRIES

    def as_terms(self, tables: list[tuple[Group, Doubles]]) -> Terms:
        """Over the variables' own values."""
        sizes, counts = self._sizes.tolist(), self.counts.tolist()
        values, strides = [], []
        for group, table in tables:
            shape = [sizes[variable] for variable in group]
            if math.prod(shape) > len(table):
                levels = (np.arange(sizes[v]) * counts[v] // sizes[v] for v in group)
                table = table.reshape([counts[v] for v in group], order="F")[np.ix_(*levels)]
            values.append(table.ravel("F"))
            strides += [math.prod(shape[:place]) for place in range(len(group))]
        return Terms(
            np.cumsum([0, *(len(group) for group, _ in tables)], dtype=np.int64),
            np.array([variable for group, _ in tables for variable in group], np.int32),
            np.array(strides, np.int32),
            np.cumsum([0, *map(len, values[:-1])], dtype=np.int32),
            np.concatenate(values),
        )


def constrained(terms: Terms, constraints: Terms) -> Terms:
    """The values of the first, with the violations of the second."""
    return Terms(
        np.concatenate([terms.starts, terms.starts[-1] + constraints.starts[1:]]),
        np.concatenate([terms.members, constraints.members]),
        np.concatenate([terms.strides, constraints.strides]),
        np.concatenate([terms.bases, len(terms.values) + constraints.bases]),
        np.concatenate([terms.values, np.zeros(len(constraints.violations))]),
        np.concatenate([np.zeros(len(terms.values)), constraints.violations]),
    )
