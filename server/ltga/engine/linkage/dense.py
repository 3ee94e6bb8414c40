"""Average linkage over every pair of variables, by the nearest-neighbour chain: O(n^2)."""

from collections.abc import Callable

import numpy as np

from ltga.engine.kernels.arrays import Floats, Indices, Ints
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.poller import Poller
from ltga.engine.linkage.tree import Merges, Tree

CHUNK = 2**15  # pairs scored at once; they stay in cache
_TILE = 32
_GONE = 0x7F800000  # the bits of float32's infinity


def link_densely(
    score: Callable[[Indices, Indices], Floats], order: Indices, poller: Poller
) -> Tree:
    """Of equally near clusters the oldest is taken, so that ties give a balanced tree, not a chain.

    Single variables are the oldest, and among them ties go by `order`, a permutation.
    """
    count = len(order)
    matrix = np.empty((count, count), np.float32)
    first, second = np.empty((2, min(max(CHUNK, count), count * count // 2)), np.uint32)
    row = 1
    while row < count:
        end, pairs = _list_pairs(order, row, first, second)
        _fill_rows(matrix, row, end, score(first[:pairs], second[:pairs]))
        row = end
    merges = Merges.room_for(count)
    scratch = np.zeros((5, 2 * count), np.int32)
    _merge_all(matrix, matrix.view(np.int32), order.copy(), scratch, merges, poller)
    return Tree(merges, count - 1)


@kernel
def _list_pairs(order: Indices, row: int, first: Indices, second: Indices) -> tuple[int, int]:
    """As many rows of the lower triangle as fit."""
    pairs = 0
    while row < len(order) and pairs + row <= len(first):
        firsts, seconds = first[pairs:], second[pairs:]
        for column in range(row):
            firsts[column], seconds[column] = order[row], order[column]
        pairs += row
        row += 1
    return row, pairs


@kernel
def _fill_rows(matrix: Floats, start: int, end: int, distances: Floats) -> None:
    for row in range(start, end):
        cells = matrix[row]
        for column in range(row):
            cells[column] = abs(distances[column])  # -0.0 would compare as a negative integer.
        cells[row] = np.inf
        distances = distances[row:]


@inlined
def _mirror(matrix: Floats, poller: Poller) -> None:
    matrix[0, 0] = np.inf
    for top in range(0, len(matrix), _TILE):
        poller.poll()
        for column in range(min(top + _TILE, len(matrix))):
            for row in range(max(top, column + 1), min(top + _TILE, len(matrix))):
                matrix[np.uint32(column), np.uint32(row)] = matrix[
                    np.uint32(row), np.uint32(column)
                ]


@inlined
def _nearest(bits: Ints, gone: Ints, births: Ints) -> int:
    """The earliest birth at the least distance. No two births tie, so a chain cannot cycle."""
    # Floats that are not negative order as their bits do, and an integer minimum vectorises.
    least = np.int32(_GONE)
    for slot in range(len(bits)):
        least = min(least, max(bits[slot], gone[slot]))
    found = np.int32(_GONE)
    for slot in range(len(bits)):
        found = min(found, max(births[slot], np.int32(0 if bits[slot] == least else _GONE)))
    return int(found)


@kernel
def _merge_all(
    matrix: Floats, bits: Ints, nodes: Indices, scratch: Ints, merges: Merges, poller: Poller
) -> None:
    """A slot is a row of the matrix. `births` numbers the clusters by age; `slots` finds them."""
    sizes, gone, chain, births, slots = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    _mirror(matrix, poller)
    count, length = len(nodes), 0
    for slot in range(count):
        sizes[slot], births[slot], slots[slot] = 1, slot, slot
    for merge in range(count - 1):
        poller.poll()
        if length == 0:
            chain[0], length = 0, 1  # A merge keeps the lower slot, so slot 0 never goes.
        while True:
            before = chain[length - 2] if length > 1 else -1
            nearest = slots[_nearest(bits[chain[length - 1]], gone, births)]
            if nearest == before:
                break
            chain[length] = nearest
            length += 1
        length -= 2
        kept, lost = min(chain[length], chain[length + 1]), max(chain[length], chain[length + 1])
        merges.left[merge], merges.right[merge] = nodes[kept], nodes[lost]
        merges.distances[merge] = matrix[kept, lost]
        _average(matrix, kept, lost, np.float32(sizes[lost] / (sizes[kept] + sizes[lost])), gone)
        sizes[kept] += sizes[lost]
        nodes[kept] = births[kept] = count + merge
        births[lost], slots[count + merge] = _GONE, kept


@inlined
def _average(matrix: Floats, kept: int, lost: int, share: np.float32, gone: Ints) -> None:
    into, other = matrix[kept], matrix[lost]
    gone[lost] = _GONE
    for slot in range(len(into)):
        # Never below both, whatever the rounding: the chain relies on it.
        mean = into[slot] + (other[slot] - into[slot]) * share
        into[slot] = max(mean, min(into[slot], other[slot]))
    into[kept] = into[lost] = np.inf
    for slot in range(len(into)):
        if not gone[slot]:
            matrix[slot, np.uint32(kept)] = into[slot]
