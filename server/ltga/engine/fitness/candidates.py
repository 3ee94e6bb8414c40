"""Lists every distinct, valid candidate of a small space, which is what proves it exhausted."""

import math

import numpy as np
from numpy.typing import NDArray

from ltga.core.constraints import Constraints
from ltga.engine.accounts.context import Context
from ltga.engine.kernels.arrays import Bytes, Ints

MOST_CELLS = 2**24  # candidates times variables
MOST_WORK = 2**28  # cells over all steps, which is a few seconds
ROWS_AT_ONCE = 4096


def all_candidates(context: Context, most: int) -> Bytes | None:
    """Canonical rows, or None if there may be more than `most`, or listing them takes long.

    Partial candidates grow by a variable at a time, and those that a table rules out are dropped.
    """
    codec, constraints = context.variables.codec, context.constraints
    count = len(context.sizes)
    most, work = min(most, MOST_CELLS // count), 0.0
    children = dict.fromkeys(condition.child for condition in codec.conditions)
    positions, is_set = np.zeros((1, count), np.int32), np.zeros(count, np.bool_)
    for variable in [*(each for each in range(count) if each not in children), *children]:
        copies = np.where(codec.active(positions)[:, variable], codec.counts[variable], 1)
        work += copies.sum() * count
        if copies.sum() > most or work > MOST_WORK:
            return None
        copies = copies.astype(np.int64)
        positions = positions.repeat(copies, axis=0)
        positions[:, variable] = np.arange(len(positions)) - (copies.cumsum() - copies).repeat(
            copies
        )
        is_set[variable] = True
        if constraints:
            positions = positions[_may_be_valid(constraints, positions, is_set, variable)]
        context.clock.poll()
    valid = []
    for part in np.array_split(positions, max(math.ceil(len(positions) / ROWS_AT_ONCE), 1)):
        rows = codec.rows_of(part.astype(np.float64))
        valid.append(rows[constraints.violations(rows) == 0] if constraints else rows)
        context.clock.poll()
    return np.concatenate(valid)


def _may_be_valid(
    constraints: Constraints, positions: Ints, is_set: NDArray[np.bool_], latest: int
) -> NDArray[np.bool_]:
    """The variables not yet set leave each table a run of entries, one of which must be 0."""
    tables, codec = constraints.tables, constraints.variables.codec
    may_be_valid, active = np.ones(len(positions), np.bool_), codec.active(positions)
    is_child = np.isin(np.arange(len(is_set)), [condition.child for condition in codec.conditions])
    links = np.flatnonzero(tables.members == latest)
    for table in np.searchsorted(tables.starts, links, side="right") - 1:
        own = slice(tables.starts[table], tables.starts[table + 1])
        members, strides = tables.members[own], tables.strides[own]
        if (is_child & ~is_set)[members].any():  # It may yet turn out inactive.
            continue
        spans = strides * (codec.sizes[members] - 1)
        first, last = (
            tables.bases[table] + spans[spans < 0].sum(),
            tables.bases[table] + spans[spans > 0].sum(),
        )
        zeros_before = np.concatenate([[0], np.cumsum(tables.violations[first : last + 1] == 0)])
        entries = tables.bases[table] - first + (positions[:, members] * strides).sum(axis=1)
        spans = spans[~is_set[members]]
        low, high = entries + spans[spans < 0].sum(), entries + spans[spans > 0].sum()
        may_be_valid &= (zeros_before[high + 1] > zeros_before[low]) | ~active[:, members].all(1)
    return may_be_valid
