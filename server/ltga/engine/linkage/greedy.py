"""Merges the closest two clusters, by a metric that scores whole clusters."""

from collections.abc import Callable

import numpy as np

from ltga.engine.kernels.arrays import Floats, Indices, Longs
from ltga.engine.linkage.tree import Merges, Tree


def link_greedily(score: Callable[[Indices, int], Floats], order: Indices) -> Tree:
    """Of equally near clusters the oldest is taken, so that ties give a balanced tree, not a chain.

    Single variables are the oldest, and among them ties go by `order`, a permutation.
    """
    count = len(order)
    nodes, clusters = order.copy(), np.argsort(order).astype(np.uint32)
    births = np.arange(count)
    matrix = np.empty((count, count), np.float32)
    for cluster in range(count):
        matrix[cluster] = score(clusters, cluster)
    np.fill_diagonal(matrix, np.inf)
    merges = Merges.room_for(count)
    for merge in range(count - 1):
        last = count - merge - 1
        kept, lost = sorted(_closest(matrix[: last + 1, : last + 1], births))
        merges.left[merge], merges.right[merge] = nodes[kept], nodes[lost]
        merges.distances[merge] = matrix[kept, lost]
        # The last cluster takes the lost one's number, so that there is no gap.
        clusters[clusters == lost] = kept
        clusters[clusters == last] = lost
        nodes[lost], nodes[kept] = nodes[last], count + merge
        births[lost], births[kept] = births[last], count + merge
        matrix[lost] = matrix[last]
        matrix[:, lost] = matrix[:, last]
        matrix[kept, :last] = matrix[:last, kept] = score(clusters, kept)
        matrix[kept, kept] = np.inf
    return Tree(merges, count - 1)


def _closest(matrix: Floats, births: Longs) -> tuple[int, int]:
    def oldest_least(distances: Floats) -> int:
        tied = np.flatnonzero(distances == distances.min())
        return int(tied[births[tied].argmin()])

    row = oldest_least(matrix.min(axis=1))
    return row, oldest_least(matrix[row])
