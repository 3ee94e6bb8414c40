"""Finds groups of bits of which at most one is on, whether constraints or penalties say so.

Two bits *conflict* if having both on breaks a constraint, or loses about all that either gains.
The groups are cliques of that graph. They only guide a search, so a wrong guess costs only time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.core.matrix_terms import MatrixTerms
from ltga.core.term_arrays import slice_sums
from ltga.core.terms import Terms
from ltga.engine.kernels.arrays import Doubles, Ints, Longs
from ltga.engine.kernels.compile import inlined, kernel

PENALTY_SHARE = 0.75  # of a bit's own gain, which includes a profit beside the penalty's reward
SMALLEST_GROUP = 3
LEAST_COVERED = 0.5  # of the bits; fewer are more likely an accident than an encoding
MOST_CONFLICTS = 2**22
MOST_RANKED = 512  # Ranking a bit's neighbours takes the square of their number.


class _Graph(NamedTuple):
    starts: Longs
    neighbours: Longs  # in rising order


def one_hot_groups(terms: Terms, sizes: Ints, sign: float) -> list[Longs]:
    """Disjoint. The rows of a permutation matrix all list their columns in the same order."""
    is_bit = sizes == 2
    pairs = [_penalised(terms, sizes, sign), *_forbidden(terms, is_bit)]
    ends = np.concatenate(pairs)
    if len(ends) < LEAST_COVERED * is_bit.sum() or not len(ends):
        return []
    count = len(sizes)
    keys = np.sort(np.concatenate([ends @ [count, 1], ends @ [1, count]]))
    graph = _Graph(np.searchsorted(keys, np.arange(count + 1) * count), keys % count)
    labels = np.full(count, -1, np.int64)
    _cover(graph, labels, np.zeros((5, count + 1), np.int64))
    covered = np.flatnonzero(labels >= 0)
    if len(covered) < LEAST_COVERED * is_bit.sum():
        return []
    order = covered[np.lexsort((_columns(graph, labels)[covered], labels[covered]))]
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def _penalised(terms: Terms, sizes: Ints, sign: float) -> Longs:
    plain = terms.rest if isinstance(terms, MatrixTerms) else terms
    arities = np.diff(plain.starts)
    bases = plain.bases.repeat(arities)
    rises = plain.values[bases + plain.strides * (sizes[plain.members] > 1)] - plain.values[bases]
    gains = np.bincount(plain.members, sign * rises, len(sizes)) * (sizes == 2)
    if isinstance(terms, MatrixTerms):
        lowest, highest = sorted(sign * extreme for extreme in terms.extremes)
        chosen = np.flatnonzero(_are_rewarded(gains, lowest, highest))
        if len(chosen) < LEAST_COVERED * len(sizes):
            return np.empty((0, 2), np.int64)
        return _penalised_in_matrix(terms.pairs, sign, chosen, gains)
    ends, corners = _bit_pairs(terms, sizes == 2)
    weights = sign * (terms.values[corners] @ [1, -1, -1, 1])
    is_rewarded = _are_rewarded(gains, weights.min(initial=0), weights.max(initial=0))
    first = ends.min(axis=1)
    return ends.compress(is_rewarded[first] & (-weights >= PENALTY_SHARE * gains[first]), axis=0)


def _penalised_in_matrix(pairs: Doubles, sign: float, chosen: Longs, gains: Doubles) -> Longs:
    later, room = [], MOST_CONFLICTS
    for bit in chosen:
        losses = -sign * pairs[bit, bit + 1 :]
        later.append(bit + 1 + np.flatnonzero(losses >= PENALTY_SHARE * gains[bit]))
        if (room := room - len(later[-1])) < 0:
            return np.empty((0, 2), np.int64)
    return np.column_stack([chosen.repeat(list(map(len, later))), np.concatenate(later)])


def _are_rewarded(gains: Doubles, lowest: float, highest: float) -> NDArray[np.bool_]:
    """A penalty's reward for a bit that is on outweighs any profit of a pair."""
    return (gains > max(highest, 0)) & (PENALTY_SHARE * gains <= -lowest)


def _bit_pairs(terms: Terms, is_bit: NDArray[np.bool_]) -> tuple[Longs, Longs]:
    """For each term over two bits: those, and its entries for 00, 01, 10 and 11."""
    chosen = np.flatnonzero(np.diff(terms.starts) == 2)
    places = terms.starts[chosen, None] + np.arange(2)
    kept = is_bit[terms.members[places]].all(axis=1)
    corners = terms.strides[places[kept]] @ np.array([[0, 0, 1, 1], [0, 1, 0, 1]])
    return terms.members[places[kept]].astype(np.int64), terms.bases[chosen[kept], None] + corners


def _forbidden(terms: Terms, is_bit: NDArray[np.bool_]) -> list[Longs]:
    terms = terms.rest if isinstance(terms, MatrixTerms) else terms
    if not len(terms.violations):
        return []
    ends, corners = _bit_pairs(terms, is_bit)
    broken = terms.violations[corners] > 0
    found = [ends[broken[:, 3] & ~broken[:, 1] & ~broken[:, 2]]]
    wide = np.flatnonzero(np.diff(terms.starts) > 2)
    if not len(wide):
        return found
    firsts, owners = terms.starts[wide], np.arange(len(terms)).repeat(np.diff(terms.starts))
    is_odd = (terms.strides != terms.strides[terms.starts[owners]]) | ~is_bit[terms.members]
    is_count = slice_sums(is_odd, terms.starts)[wide] == 0
    wide, strides = wide[is_count], terms.strides[firsts[is_count]]
    one, two = (terms.violations[terms.bases[wide] + ones * strides] for ones in (1, 2))
    room = MOST_CONFLICTS
    for term in wide[(one == 0) & (two > 0)]:
        members = terms.members[terms.starts[term] : terms.starts[term + 1]]
        if (room := room - len(members) ** 2 // 2) < 0:
            break
        found.append(members[np.column_stack(np.triu_indices(len(members), 1))].astype(np.int64))
    return found


def _columns(graph: _Graph, labels: Longs) -> Longs:
    """Each bit's one neighbour in the first group, if all have one; or else the bit itself."""
    columns = np.arange(len(labels))
    first = np.flatnonzero(labels == 0)
    met = [np.unique(graph.neighbours[graph.starts[bit] : graph.starts[bit + 1]]) for bit in first]
    others = [neighbours[labels[neighbours] > 0] for neighbours in met]
    if np.array_equal(np.sort(np.concatenate(others)), np.flatnonzero(labels > 0)):
        for bit, neighbours in zip(first, others, strict=True):
            columns[neighbours] = bit
    return columns


@inlined
def _grow(graph: _Graph, candidates: Longs, hits: Longs, clique: Longs) -> int:
    """Takes each candidate in turn that conflicts with all taken so far."""
    size = 0
    for bit in candidates:
        hits[bit] = 0
    for bit in candidates:
        if hits[bit] == size:
            clique[size], hits[bit] = bit, -1
            for other in graph.neighbours[graph.starts[bit] : graph.starts[bit + 1]]:
                hits[other] += hits[other] == size
            size += 1
    return size


@inlined
def _rank(graph: _Graph, candidates: Longs, shared: Longs) -> None:
    """Sorts them by how many of each other they conflict with, most first."""
    for bit in candidates:
        shared[bit] = 1
    for i, bit in enumerate(candidates):
        for other in graph.neighbours[graph.starts[bit] : graph.starts[bit + 1]]:
            shared[bit] += shared[other] > 0
        while i and shared[candidates[i - 1]] < shared[bit]:
            candidates[i - 1], candidates[i] = bit, candidates[i - 1]
            i -= 1
    for bit in candidates:
        shared[bit] = 0


@kernel
def _cover(graph: _Graph, labels: Longs, scratch: Longs) -> None:
    """Greedy cliques: in the bits' own order, as most encodings go, unless another is larger."""
    hits, shared, listed, clique, rival = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    groups = 0
    for seed in range(len(labels)):
        if labels[seed] >= 0:
            continue
        listed[0], count = seed, 1
        for other in graph.neighbours[graph.starts[seed] : graph.starts[seed + 1]]:
            if labels[other] < 0 and other != listed[count - 1]:
                listed[count] = other
                count += 1
        best = clique[: _grow(graph, listed[:count], hits, clique)]
        if len(best) < count <= MOST_RANKED:
            _rank(graph, listed[1:count], shared)
            size = _grow(graph, listed[:count], hits, rival)
            if size > len(best):
                best = rival[:size]
        if len(best) >= SMALLEST_GROUP:
            for bit in best:
                labels[bit] = groups
            groups += 1
