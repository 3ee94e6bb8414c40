"""Gathers the terms of a dense problem over bits into a matrix."""

import numpy as np

from ltga.core.matrix_terms import MatrixTerms, is_dense
from ltga.core.term_arrays import offsets, ranges, slice_sums
from ltga.core.terms import Terms
from ltga.engine.kernels.arrays import Bytes, Doubles, Ints, Longs
from ltga.engine.kernels.compile import kernel

_TILE = 32


def condensed(terms: Terms, sizes: Ints) -> Terms:
    """The same function, as `MatrixTerms` if so many pairs of bits interact that it pays."""
    count = len(sizes)
    if isinstance(terms, MatrixTerms) or not is_dense(count, len(terms)) or (sizes != 2).any():
        return terms
    if not is_dense(count, int(np.count_nonzero(np.diff(terms.starts) == 2))):
        return terms
    pairs, singles = np.zeros((count, count)), np.zeros((count + 1, 2))
    is_left = np.ones(len(terms), np.uint8)
    layout = terms.starts, terms.members, terms.strides, terms.bases
    is_exact = _gather(*layout, terms.values, terms.violations, pairs, singles, is_left)
    if not is_dense(count, _mirror(pairs)):
        return terms
    rest = _rest(terms, np.flatnonzero(is_left), singles)
    return MatrixTerms(pairs, rest, terms, is_exact)


def _rest(terms: Terms, kept: Longs, singles: Doubles) -> Terms:
    """The kept terms, each with a table of its own; then a term for each bit, and a constant."""
    count, arities = len(singles) - 1, terms.starts[kept + 1] - terms.starts[kept]
    starts, places = offsets(arities), ranges(terms.starts[kept], arities)
    strides = terms.strides[places]
    below, spans = (slice_sums(part, starts) for part in (-strides.clip(max=0), abs(strides)))
    entries, firsts = ranges(terms.bases[kept] - below, spans + 1), offsets(spans + 1)
    violations = terms.violations
    return Terms(
        np.concatenate([starts, starts[-1] + 1 + np.arange(count), [starts[-1] + count]]),
        np.concatenate([terms.members[places], np.arange(count)], dtype=np.int32),
        np.concatenate([strides, np.ones(count, int)], dtype=np.int32),
        np.concatenate(
            [firsts[:-1] + below, firsts[-1] + 2 * np.arange(count + 1)], dtype=np.int32
        ),
        np.append(terms.values[entries], singles),
        np.append(violations[entries], np.zeros(singles.size)) if len(violations) else violations,
    )


@kernel
def _gather(
    starts: Longs,
    members: Ints,
    strides: Ints,
    bases: Ints,
    values: Doubles,
    violations: Doubles,
    pairs: Doubles,
    singles: Doubles,
    is_left: Bytes,
) -> bool:
    """Takes each term over two bits that is no constraint. Whether nothing was rounded."""
    is_whole = is_product = True
    total = 0.0
    for term in range(len(bases)):
        at, base = starts[term], bases[term]
        if starts[term + 1] - at != 2:
            continue
        one, other = base + strides[at], base + strides[at + 1]
        both = one + strides[at + 1]
        if len(violations) and (
            violations[base] or violations[one] or violations[other] or violations[both]
        ):
            continue
        first, second, is_left[term] = members[at], members[at + 1], 0
        for value in (values[base], values[one], values[other], values[both]):
            is_whole &= value == np.rint(value)
            total += abs(value)
        is_product &= not (values[base] or values[one] or values[other])
        pairs[first, second] += (values[both] - values[one]) - (values[other] - values[base])
        singles[first, 1] += values[one] - values[base]
        singles[second, 1] += values[other] - values[base]
        singles[-1, 0] += values[base]
    return is_product or (is_whole and total < 2**51)


@kernel
def _mirror(pairs: Doubles) -> int:
    """Adds the transpose in place, a tile at a time. Counts the pairs that have a weight."""
    count, weighted = len(pairs), 0
    for top in range(0, count, _TILE):
        for left in range(top, count, _TILE):
            for i in range(top, min(top + _TILE, count)):
                for j in range(max(left, i + 1), min(left + _TILE, count)):
                    pairs[i, j] = pairs[j, i] = weight = pairs[i, j] + pairs[j, i]
                    weighted += weight != 0
    return weighted
