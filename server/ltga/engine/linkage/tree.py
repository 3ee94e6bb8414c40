"""A linkage tree, and its nodes as masks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ltga.core.update import Merge
from ltga.engine.kernels.arrays import Floats, Indices, Longs
from ltga.engine.kernels.compile import kernel

INSEPARABLE = 1e-5  # a distance of 0, give or take float32's rounding


class Merges(NamedTuple):
    """Of n variables, merge i makes node n + i. Children come before their parents."""

    left: Indices
    right: Indices
    distances: Floats

    @staticmethod
    def room_for(variables: int) -> Merges:
        left, right = np.empty((2, variables - 1), np.uint32)
        return Merges(left, right, np.empty(variables - 1, np.float32))


class Masks(NamedTuple):
    """Mask i is the variables `order[starts[i] : ends[i]]`."""

    order: Indices
    starts: Indices
    ends: Indices


@dataclass(frozen=True, eq=False)
class Tree:
    merges: Merges
    linked: int  # merges past these only join parts that share no term

    def smallest_first(self, random: np.random.Generator, prune: bool = False) -> Masks:
        """Every node but the root. `prune` drops the parts of inseparable and unlinked nodes."""
        nodes = self._nodes()
        wanted = np.ones(len(nodes.starts), np.bool_)
        if prune:
            inseparable = self.merges.distances < INSEPARABLE
            wanted[self.merges.left[inseparable]] = wanted[self.merges.right[inseparable]] = False
            wanted[len(nodes.order) + self.linked :] = False
        chosen = np.flatnonzero(wanted[:-1])
        sizes = (nodes.ends - nodes.starts)[chosen]
        return _select(nodes, chosen[np.argsort(sizes + random.random(len(chosen)))])

    def top_down(self) -> Masks:
        """Every node but the root, the last merged first."""
        nodes = self._nodes()
        leaves = len(nodes.order)
        by_height = np.concatenate([np.arange(leaves), leaves + self._by_height()])
        return _select(nodes, by_height[-2::-1])

    def report(self) -> list[Merge]:
        by_height = self._by_height()
        leaves = len(by_height) + 1
        renumbered = np.concatenate([np.arange(leaves), leaves + np.argsort(by_height)])
        left, right, distances = self.merges
        columns = renumbered[left], renumbered[right], distances
        return list(map(Merge, *(column[by_height].tolist() for column in columns)))

    def _by_height(self) -> Longs:
        heights = self.merges.distances.copy()
        _raise_above_children(self.merges, heights)
        return np.argsort(heights, kind="stable")

    def _nodes(self) -> Masks:
        leaves = len(self.merges.left) + 1
        starts, ends = np.empty((2, 2 * leaves - 1), np.uint32)
        nodes = Masks(np.empty(leaves, np.uint32), starts, ends)
        _lay_out(self.merges, nodes)
        return nodes


def _select(nodes: Masks, chosen: Longs) -> Masks:
    return Masks(nodes.order, nodes.starts[chosen], nodes.ends[chosen])


@kernel
def _lay_out(merges: Merges, nodes: Masks) -> None:
    """Orders the leaves so that every node is one slice."""
    leaves = len(nodes.order)
    sizes = nodes.ends
    for leaf in range(leaves):
        sizes[leaf] = 1
    for merge in range(leaves - 1):
        sizes[leaves + merge] = sizes[merges.left[merge]] + sizes[merges.right[merge]]
    nodes.starts[2 * leaves - 2] = 0
    for merge in range(leaves - 2, -1, -1):
        start = nodes.starts[leaves + merge]
        nodes.starts[merges.left[merge]] = start
        nodes.starts[merges.right[merge]] = start + sizes[merges.left[merge]]
    for node in range(2 * leaves - 1):
        nodes.ends[node] += nodes.starts[node]
    for leaf in range(leaves):
        nodes.order[nodes.starts[leaf]] = leaf


@kernel
def _raise_above_children(merges: Merges, heights: Floats) -> None:
    """Rounding, or a cluster metric, can put a parent below its child."""
    leaves = len(heights) + 1
    for merge in range(leaves - 1):
        for child in (merges.left[merge], merges.right[merge]):
            if child >= leaves:
                heights[merge] = max(heights[merge], heights[child - leaves])
