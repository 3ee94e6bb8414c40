"""Several sums of terms over one solution, kept up to date as its variables change."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ltga.core.term_arrays import offsets
from ltga.core.terms import Terms
from ltga.engine.kernels.arrays import Bytes, Doubles, Indices, Ints, Longs
from ltga.engine.kernels.compile import inlined_methods


@inlined_methods
class Surrogate(NamedTuple):
    sizes: Ints
    starts: Longs  # as in Terms, with those of all the sums end to end
    members: Ints
    values: Doubles
    bases: Ints
    owners: Indices  # the sum of each term
    link_starts: Longs  # by variable; a link is one of its places in a term
    link_terms: Indices
    link_strides: Ints
    solution: Bytes
    picks: Ints  # each term's entry for the solution
    sums: Doubles

    def assign(self, variable: int, value: int) -> None:
        step = np.int32(value) - np.int32(self.solution[variable])
        self.solution[variable] = value
        first, end = (
            np.uint64(self.link_starts[variable]),
            np.uint64(self.link_starts[variable + 1]),
        )
        for link in range(first, end):
            term = self.link_terms[link]
            old = self.picks[term]
            new = self.picks[term] = old + step * self.link_strides[link]
            self.sums[self.owners[term]] += (
                self.values[np.uint32(new)] - self.values[np.uint32(old)]
            )


def stacked(parts: Sequence[Terms]) -> Terms:
    """The sum of their values."""
    shifts = offsets([len(part.values) for part in parts])
    bases = [part.bases + shift for part, shift in zip(parts, shifts, strict=False)]
    return Terms(
        offsets(np.concatenate([np.diff(part.starts) for part in parts])),
        np.concatenate([part.members for part in parts]),
        np.concatenate([part.strides for part in parts]),
        np.concatenate(bases).astype(np.int32),
        np.concatenate([part.values for part in parts]),
    )


def surrogate_of(parts: Sequence[Terms], sizes: Ints, width: int) -> Surrogate:
    terms = stacked(parts)
    order = np.argsort(terms.members, kind="stable")
    return Surrogate(
        sizes,
        terms.starts,
        terms.members,
        terms.values,
        terms.bases,
        np.arange(len(parts), dtype=np.uint32).repeat(list(map(len, parts))),
        offsets(np.bincount(terms.members, minlength=len(sizes))),
        np.arange(len(terms), dtype=np.uint32).repeat(np.diff(terms.starts))[order],
        terms.strides[order],
        np.zeros(width, np.uint8),
        terms.bases.copy(),
        np.zeros(len(parts)),
    )


def clear(surrogate: Surrogate) -> None:
    """Back to a solution of zeros, and free of the rounding that changes have left."""
    surrogate.solution[:], surrogate.picks[:] = 0, surrogate.bases
    surrogate.sums[:] = np.bincount(
        surrogate.owners, surrogate.values[surrogate.bases], len(surrogate.sums)
    )
