"""Refuses malformed terms, which unchecked kernels would read out of bounds."""

from typing import NamedTuple

import numpy as np

from ltga.core.errors import LimitError, SpecError
from ltga.core.limits import MAX_EXACT_INTEGER
from ltga.core.matrix_terms import MatrixTerms
from ltga.core.terms import Terms
from ltga.engine.fitness.terms.landscape import reach
from ltga.engine.fitness.terms.scoring import build_landscape
from ltga.engine.kernels.arrays import Ints, Longs
from ltga.engine.kernels.compile import kernel

_TYPES = {
    "starts": np.int64,
    "members": np.int32,
    "strides": np.int32,
    "bases": np.int32,
    "values": np.float64,
    "violations": np.float64,
}


class _Shapes(NamedTuple):
    sizes: Ints
    starts: Longs
    members: Ints
    strides: Ints
    bases: Ints


def checked(terms: Terms, sizes: Ints) -> Terms:
    """The same terms, in the array types that kernels are compiled for."""
    if isinstance(terms, MatrixTerms):
        if len(terms.pairs) != len(sizes) or (sizes != 2).any():
            raise SpecError(f"terms: this matrix goes with {len(terms.pairs):,} bits")
        return terms
    for entries in map(np.asarray, (terms.values, terms.violations)):
        is_whole = entries.dtype.kind in "iuO" and entries.size
        if is_whole and max(entries.max(), -int(entries.min())) > MAX_EXACT_INTEGER:
            raise LimitError("terms: integers past 2^53 - 1 would be rounded; scale them down")
    terms = Terms(
        **{
            name: np.require(getattr(terms, name), kind, ["C", "W"])
            for name, kind in _TYPES.items()
        }
    )
    if (
        len(terms.starts) != len(terms) + 1
        or terms.starts[0] != 0
        or not terms.starts[-1] == len(terms.members) == len(terms.strides)
        or len(terms.violations) not in (0, len(terms.values))
    ):
        raise SpecError("terms: the lengths of the arrays do not agree")
    for entries in (terms.values, terms.violations):
        if len(entries) and not max(entries.max(), -entries.min()) < 1e300 / max(len(terms), 1):
            raise SpecError("terms: every value, and their sum, must be finite")
    if terms.violations.min(initial=0.0) < 0:
        raise SpecError("terms: a violation cannot be negative")
    last_seen = np.full(len(sizes), -1, np.int32)
    shapes = _Shapes(sizes, terms.starts, terms.members, terms.strides, terms.bases)
    if (term := _first_fault(shapes, len(terms.values), last_seen)) >= 0:
        raise SpecError(
            f"terms: term {term} repeats a variable, names one that does not exist, "
            "or reaches outside the values"
        )
    return terms


def check_exactness(terms: Terms, sizes: Ints) -> None:
    """Constraints take their share of a score's bits; whole weights must fit in the rest."""
    if isinstance(terms, MatrixTerms):
        if not len(terms.rest.violations):
            return
        terms = terms.listed
    if not len(terms.violations) or np.abs(terms.values).sum() < 2**16:
        return
    if (terms.values == np.rint(terms.values)).all():
        _, scoring = build_landscape(terms, sizes, 1.0)
        if not scoring.has_exact_values:
            raise LimitError(
                "the weights are too large to add exactly beside this many constraints; divide "
                f"them by {1 / scoring.scale:,.0f}, or set black_box, which is exact but slower"
            )


@kernel
def _first_fault(terms: _Shapes, entries: int, seen: Ints) -> int:
    sizes, starts, members, bases = terms.sizes, terms.starts, terms.members, terms.bases
    for term in range(len(bases)):
        if not starts[term] <= starts[term + 1] <= len(members):
            return term
        for j in range(starts[term], starts[term + 1]):
            if not 0 <= members[j] < len(sizes) or seen[members[j]] == term:
                return term
            seen[members[j]] = term
        low, high = reach(terms, term)
        if low < 0 or high >= entries:
            return term
    return -1
