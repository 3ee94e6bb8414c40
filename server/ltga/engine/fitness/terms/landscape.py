"""Terms as the search sees them: integer scores, and each variable's links to its terms.

Integers make every partial evaluation exact, so nothing drifts and a tie is a tie.
"""

from typing import Any, NamedTuple

import numpy as np

from ltga.core.terms import Terms
from ltga.engine.kernels.arrays import Doubles, Indices, Ints, Longs
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.linkage.structure import link_groups


class Landscape(NamedTuple):
    sizes: Ints
    starts: Indices
    members: Indices
    strides: Ints
    bases: Ints
    scores: Longs  # the signed, scaled value, less a penalty that puts violation first
    tops: Longs  # each term's best score; empty if all variables are bits, which need none
    link_starts: Indices
    link_terms: Indices
    link_strides: Ints
    pairs: Doubles  # a dense problem's matrix of weights, beside its other terms; else empty
    pair_scale: float  # Two bits that are both on score their weight times this, truncated.


def unscored_landscape(terms: Terms, sizes: Ints, pairs: Doubles) -> Landscape:
    starts, members = terms.starts.astype(np.uint32), terms.members.view(np.uint32)
    groups, places = link_groups(starts, members, len(sizes))
    return Landscape(
        sizes,
        starts,
        members,
        terms.strides,
        terms.bases,
        np.empty(len(terms.values), np.int64),
        np.empty(0, np.int64),
        groups.group_starts,
        groups.groups,
        terms.strides[places],
        pairs,
        0.0,
    )


@inlined
def reach(terms: Any, term: int) -> tuple[int, int]:
    """The first and last entry that a term can pick. `terms` begins as a landscape does."""
    low = high = np.int64(terms.bases[term])
    for j in range(terms.starts[term], terms.starts[term + 1]):
        span = terms.strides[j] * (terms.sizes[terms.members[j]] - 1)
        low, high = low + min(span, 0), high + max(span, 0)
    return int(low), int(high)


@kernel
def largest_sum(landscape: Landscape, entries: Doubles) -> float:
    total = 0.0
    for term in range(len(landscape.bases)):
        low, high = reach(landscape, term)
        largest = 0.0
        for pick in range(np.uint32(low), np.uint32(high + 1)):
            largest = max(largest, abs(entries[pick]))
        total += largest
    return total


def with_scores(landscape: Landscape, scores: Longs) -> Landscape:
    scored = landscape._replace(scores=scores)
    return scored._replace(tops=tops_of(scored)) if landscape.sizes.max() > 2 else scored


def tops_of(landscape: Landscape) -> Longs:
    tops = np.empty(len(landscape.bases), np.int64)
    _find_tops(landscape, tops)
    return tops


@kernel
def _find_tops(landscape: Landscape, tops: Longs) -> None:
    for term in range(len(tops)):
        low, high = reach(landscape, term)
        best = landscape.scores[low]
        for pick in range(np.uint32(low), np.uint32(high + 1)):
            best = max(best, landscape.scores[pick])
        tops[term] = best
