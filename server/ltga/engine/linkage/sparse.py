"""Average linkage over a graph's edges, by the nearest-neighbour chain: about O(m log n).

A pair without an edge is as far apart as a ceiling, which lies above every edge.
"""

from typing import NamedTuple

import numpy as np

from ltga.engine.kernels.arrays import Floats, Indices, Ints, Longs
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.poller import Poller
from ltga.engine.linkage.tree import Merges, Tree

_RESOLUTION = 2**24  # Integer closeness sums alike from both ends, so the chain cannot cycle.
_HEADROOM = 1.25


class _Graph(NamedTuple):
    """Each cluster has a linked list of half-edges, tidied whenever it is read."""

    heads: Ints
    tails: Ints
    following: Ints
    targets: Ints
    closeness: Longs
    parents: Ints  # union-find
    sizes: Longs
    nodes: Indices
    slots: Ints  # while a list is read: the half-edge that gathers all that lead to a cluster


def link_sparsely(
    first: Indices, second: Indices, distances: Floats, order: Indices, poller: Poller
) -> Tree:
    """Chains start in `order`, a permutation of the variables."""
    count = len(order)
    ceiling = float(distances.max(initial=0.0)) * _HEADROOM or 1.0
    heads, tails, slots = np.full((3, count), -1, np.int32)
    following, targets = np.empty((2, 2 * len(first)), np.int32)
    graph = _Graph(
        heads,
        tails,
        following,
        targets,
        ((1 - distances / ceiling) * _RESOLUTION).astype(np.int64).repeat(2),
        np.arange(count, dtype=np.int32),
        np.ones(count, np.int64),
        np.arange(count, dtype=np.uint32),
        slots,
    )
    merges = Merges.room_for(count)
    linked = _merge_all(graph, first, second, order, np.empty(2 * count, np.int32), merges, poller)
    merges.distances[:] *= ceiling
    return Tree(merges, linked)


@inlined
def _connect(graph: _Graph, first: Indices, second: Indices) -> None:
    for half in range(2 * len(first)):
        source, target = first[half >> 1], second[half >> 1]
        if half & 1:
            source, target = target, source
        graph.targets[half], graph.following[half] = target, graph.heads[source]
        if graph.heads[source] < 0:
            graph.tails[source] = half
        graph.heads[source] = half


@inlined
def _root(parents: Ints, cluster: int) -> int:
    while parents[cluster] != cluster:
        parents[cluster] = parents[parents[cluster]]
        cluster = parents[cluster]
    return cluster


@inlined
def _tidy(graph: _Graph, cluster: int) -> None:
    half, last = graph.heads[cluster], -1
    graph.heads[cluster] = -1
    while half >= 0:
        target = _root(graph.parents, graph.targets[half])
        if graph.slots[target] >= 0:
            graph.closeness[graph.slots[target]] += graph.closeness[half]
        elif target != cluster:
            graph.slots[target], graph.targets[half] = half, target
            if last < 0:
                graph.heads[cluster] = half
            else:
                graph.following[last] = half
            last = half
        half = graph.following[half]
    graph.tails[cluster] = last
    if last >= 0:
        graph.following[last] = -1


@inlined
def _nearest(graph: _Graph, cluster: int, preferred: int) -> tuple[int, float]:
    _tidy(graph, cluster)
    nearest, closest = -1, 0.0
    half = graph.heads[cluster]
    while half >= 0:
        target = graph.targets[half]
        graph.slots[target] = -1
        mean = graph.closeness[half] / (graph.sizes[cluster] * graph.sizes[target])
        if mean > closest or (mean == closest and target == preferred):
            nearest, closest = target, mean
        half = graph.following[half]
    return nearest, closest


@kernel
def _merge_all(
    graph: _Graph,
    first: Indices,
    second: Indices,
    order: Indices,
    chain: Ints,
    merges: Merges,
    poller: Poller,
) -> int:
    _connect(graph, first, second)
    count, merge = len(order), 0
    for start in order:
        length = 0
        while length or (graph.parents[start] == start and graph.heads[start] >= 0):
            poller.poll()
            if length == 0:
                chain[0], length = start, 1
            top, before = chain[length - 1], chain[length - 2] if length > 1 else -1
            nearest, closeness = _nearest(graph, top, before)
            if nearest < 0:
                length = 0
            elif nearest != before:
                chain[length] = nearest
                length += 1
            else:
                length -= 2
                merges.left[merge], merges.right[merge] = graph.nodes[top], graph.nodes[before]
                merges.distances[merge] = 1 - closeness / _RESOLUTION
                graph.following[graph.tails[top]] = graph.heads[before]
                graph.tails[top], graph.parents[before] = graph.tails[before], top
                graph.sizes[top] += graph.sizes[before]
                graph.nodes[top] = count + merge
                merge += 1
    _join_parts(graph, chain, merges, merge)
    return merge


@inlined
def _join_parts(graph: _Graph, queue: Ints, merges: Merges, linked: int) -> None:
    count, parts = len(graph.parents), 0
    for cluster in range(count):
        if graph.parents[cluster] == cluster:
            queue[parts] = graph.nodes[cluster]
            parts += 1
    for join in range(parts - 1):
        merge = linked + join
        merges.left[merge], merges.right[merge] = queue[2 * join], queue[2 * join + 1]
        merges.distances[merge] = 1.0
        queue[parts + join] = count + merge
