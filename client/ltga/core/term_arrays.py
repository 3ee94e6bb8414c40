"""Making `Terms` from arrays, many terms at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ltga.core.errors import LimitError, SpecError
from ltga.core.limits import MAX_EXACT_INTEGER, MAX_TABLE_ENTRIES, check_limit
from ltga.core.terms import Terms


def check_entries(count: int) -> None:
    check_limit("table entries of all terms together", count, MAX_TABLE_ENTRIES)


def offsets(lengths: ArrayLike) -> NDArray[np.int64]:
    """Where each of a row of slices starts, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def slice_sums(numbers: NDArray[Any], starts: NDArray[Any]) -> NDArray[np.int64]:
    """The sum of each of a row of slices, of whole numbers. A slice may be empty."""
    sums: NDArray[np.int64] = np.diff(offsets(numbers)[starts])
    return sums


def ranges(firsts: NDArray[Any], lengths: NDArray[Any]) -> NDArray[np.int64]:
    """So many numbers from each of `firsts`, end to end."""
    ends = offsets(lengths)
    numbers: NDArray[np.int64] = np.arange(ends[-1]) + (firsts - ends[:-1]).repeat(lengths)
    return numbers


def uniform_terms(members: NDArray[Any], strides: ArrayLike, tables: NDArray[Any]) -> Terms:
    """Terms of one shape: a row of `members` and a row of `tables` for each."""
    count, arity = members.shape
    return pack_terms(
        np.arange(count + 1) * arity,
        members.ravel(),
        np.broadcast_to(strides, members.shape).ravel(),
        np.arange(count + 1) * tables.shape[1],
        tables.ravel(),
    )


def pack_terms(
    starts: NDArray[Any],
    members: ArrayLike,
    strides: ArrayLike,
    table_starts: NDArray[Any],
    values: ArrayLike,
    violations: ArrayLike = (),
    origins: ArrayLike = 0,
) -> Terms:
    """Terms whose tables lie end to end. `origins` are the entries that all zeros pick."""
    check_entries(int(table_starts[-1]))
    terms = Terms(
        np.ascontiguousarray(starts, np.int64),
        np.ascontiguousarray(members, np.int32),
        np.require(strides, np.int32, ["C", "W"]),
        (table_starts[:-1] + origins).astype(np.int32),
        np.require(values, np.float64, ["C", "W"]),
        np.ascontiguousarray(violations, np.float64),
    )
    _check_sum("weights", terms.values, table_starts)
    _check_sum("violations", terms.violations, table_starts)
    return terms


def join_terms(parts: Sequence[Terms]) -> Terms:
    """The sum of several sets of terms."""
    shifts = offsets([len(part.values) for part in parts])
    bases = [part.bases + shift for part, shift in zip(parts, shifts, strict=False)]
    violations = [
        part.violations if len(part.violations) else np.broadcast_to(0.0, len(part.values))
        for part in parts
    ]
    return pack_terms(
        offsets(np.concatenate([np.diff(part.starts) for part in parts])),
        np.concatenate([part.members for part in parts]),
        np.concatenate([part.strides for part in parts]),
        np.concatenate([*bases, shifts[-1:]]),
        np.concatenate([part.values for part in parts]),
        np.concatenate(violations) if any(len(part.violations) for part in parts) else (),
    )


def _check_sum(what: str, entries: NDArray[np.float64], table_starts: NDArray[Any]) -> None:
    if not len(entries):
        return
    firsts = table_starts[:-1]
    largest = np.maximum(
        np.maximum.reduceat(entries, firsts), -np.minimum.reduceat(entries, firsts)
    )
    for term in np.flatnonzero(~np.isfinite(largest))[:1]:
        raise SpecError(f"terms[{term}]: {what} must be finite numbers")
    with np.errstate(over="ignore"):
        check_total(what, largest.sum())


def check_total(what: str, total: float) -> None:
    if total > MAX_EXACT_INTEGER:
        raise LimitError(
            f"the {what} are too large to add exactly: their sizes sum to {total:.4g}, and the "
            f"limit is 2^53 - 1 = {MAX_EXACT_INTEGER:,}; scale them down"
        )
