"""Terms as the search sees them: integer scores, and each variable's links to its terms.

Integers make every partial evaluation exact, so nothing drifts and a tie is a tie.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ltga.core.terms import Terms
from ltga.engine.kernels.arrays import Doubles, Indices, Ints, Longs
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.linkage.structure import link_groups

SCORE_BITS = 61  # leaves room for the difference of two scores


class Landscape(NamedTuple):
    sizes: Ints
    starts: Indices
    members: Indices
    strides: Ints
    bases: Ints
    scores: Longs  # the signed, scaled value, less a penalty that puts violation first
    link_starts: Indices
    link_terms: Indices
    link_strides: Ints


class Scoring(NamedTuple):
    scale: float  # score for a unit of value
    penalty: int  # score for the smallest violation; more than any difference in value
    steps: Longs  # beside the scores: how many such penalties each has; empty if none has any
    error: float  # the most that rounding can put a solution's value off by


def build_landscape(terms: Terms, sizes: Ints, sign: float) -> tuple[Landscape, Scoring]:
    starts, members = terms.starts.astype(np.uint32), terms.members.view(np.uint32)
    groups, places = link_groups(starts, members, len(sizes))
    landscape = Landscape(
        sizes,
        starts,
        members,
        terms.strides,
        terms.bases,
        np.empty(len(terms.values), np.int64),
        groups.group_starts,
        groups.groups,
        terms.strides[places],
    )
    return landscape, _score(landscape, terms, sign)


def _score(landscape: Landscape, terms: Terms, sign: float) -> Scoring:
    value_bound = _largest_sum(landscape, terms.values) or 1.0
    violations, steps = terms.violations, np.empty(0)
    if violations.any():
        # Whole violations count in ones, and others in millionths of the largest.
        whole = (violations == np.rint(violations)).all() and violations.max() <= 2**20
        steps = violations if whole else np.ceil(violations * (2**20 / violations.max()))
    step_bound = _largest_sum(landscape, steps) if len(steps) else 0.0
    bits = SCORE_BITS - (math.ceil(math.log2(step_bound + 1)) + 1 if step_bound else 0)
    scale = math.ldexp(1.0, min(bits - math.frexp(value_bound)[1], 1000))
    scaled = terms.values * (sign * scale)
    np.rint(scaled, out=landscape.scores, casting="unsafe")
    error = 0.0 if (scaled == landscape.scores).all() else len(terms) / scale / 2
    penalty = 2 ** (bits + 1)
    if step_bound:
        landscape.scores[:] -= steps.astype(np.int64) * penalty
    return Scoring(scale, penalty, steps.astype(np.int64), error)


@inlined
def reach(terms: Any, term: int) -> tuple[int, int]:
    """The first and last entry that a term can pick. `terms` begins as a landscape does."""
    low = high = np.int64(terms.bases[term])
    for j in range(terms.starts[term], terms.starts[term + 1]):
        span = terms.strides[j] * (terms.sizes[terms.members[j]] - 1)
        low, high = low + min(span, 0), high + max(span, 0)
    return int(low), int(high)


@kernel
def _largest_sum(landscape: Landscape, entries: Doubles) -> float:
    total = 0.0
    for term in range(len(landscape.bases)):
        low, high = reach(landscape, term)
        largest = 0.0
        for pick in range(low, high + 1):
            largest = max(largest, abs(entries[pick]))
        total += largest
    return total


@kernel
def best_conceivable(landscape: Landscape) -> int:
    """The score if every term were at its best."""
    total = 0
    for term in range(len(landscape.bases)):
        low, high = reach(landscape, term)
        best = landscape.scores[low]
        for pick in range(low, high + 1):
            best = max(best, landscape.scores[pick])
        total += best
    return total
