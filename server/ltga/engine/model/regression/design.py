"""The samples of a regression, and the arithmetic of a table over a group of their variables.

A table's first variable has stride 1. In Helmert's contrasts it falls into orthogonal components,
one for each subset of its variables, as in an analysis of variance.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.engine.kernels.arrays import Bytes, Doubles, Floats, Indices, Ints, Longs
from ltga.engine.kernels.compile import inlined, subroutine

MAX_ORDER = 8
LARGEST_TABLE = 1024
VECTOR = 32  # Rows are padded to a multiple of this, so their loops have no slow remainder.

Group = tuple[int, ...]  # sorted variables


class Design(NamedTuple):
    sizes: Ints
    values: Bytes  # by variable, then sample
    contrasts: NDArray[np.int8]  # by sample: each variable's size - 1 columns, then a constant
    owners: Indices  # the variable of each column; the constant's is one past the last
    weights: Doubles  # the inverse of each column's mean square
    cells: NDArray[np.uint16]  # scratch: each sample's entry of the latest table


class Groups(NamedTuple):
    """Group g is `members[g, : orders[g]]`. A row of order 0 is unused."""

    members: Indices
    orders: Longs


def design_of(rows: Bytes, sizes: Ints) -> Design:
    owners = np.arange(len(sizes)).repeat(sizes - 1)
    steps = (np.arange(len(owners)) - (np.cumsum(sizes - 1) - sizes)[owners]).astype(np.int8)
    values = rows[:, owners].view(np.int8)
    contrasts = np.ones((len(rows), (len(owners) // VECTOR + 1) * VECTOR), np.int8)
    contrasts[:, : len(owners)] = (values < steps) - steps * (values == steps)
    return Design(
        sizes,
        rows.T.copy(),
        contrasts,
        np.append(owners, len(sizes)).astype(np.uint32),
        np.append(sizes[owners] / (steps * (steps + 1.0)), 1.0),
        np.empty(len(rows), np.uint16),
    )


def packed(groups: list[Group]) -> Groups:
    members = [group + (0,) * (MAX_ORDER - len(group)) for group in groups]
    return Groups(np.array(members, np.uint32), np.array(list(map(len, groups)), np.int64))


@subroutine
def locate(design: Design, group: Indices) -> int:
    """Fills in `design.cells`, and gives the table's size."""
    cells, count = design.cells, 1
    cells[:] = 0
    for variable in group:
        values, stride = design.values[variable], np.uint16(count)
        for sample in range(len(cells)):
            cells[sample] += stride * values[sample]
        count *= design.sizes[variable]
    return count


@subroutine
def to_contrasts(sizes: Ints, group: Indices, sums: Floats) -> None:
    """Turns a row of sums for each cell into one for each contrast, scaled to mean square 1."""
    stride = 1
    for variable in group:
        size = sizes[variable]
        for cell in range(len(sums)):
            step = cell // stride % size
            if step:
                earlier, row = sums[cell - step * stride], sums[cell]
                scale, times = np.float32(math.sqrt(size / (step * (step + 1)))), np.float32(step)
                for column in range(len(row)):
                    total, own = earlier[column], row[column]
                    earlier[column], row[column] = total + own, (total - times * own) * scale
        stride *= size


@inlined
def subset_of(sizes: Ints, group: Indices, contrast: int) -> int:
    """The component that a contrast belongs to, as a bit for each place in the group."""
    subset = 0
    for place in range(len(group)):
        subset |= (contrast % sizes[group[place]] != 0) << place
        contrast //= sizes[group[place]]
    return subset
