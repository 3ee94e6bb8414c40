"""Eliminates spins of up to three edges exactly, by the star-triangle transformation."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.engine.kernels.arrays import Doubles, Longs
from ltga.engine.tactics.merging.graph import IsingGraph, Spins, tidied

LEAST_SHARE = 1 / 64  # of the spins: a round that could eliminate fewer is not worth its time
# The signs of three neighbours but for the first, and which of them each of three new edges joins.
_SIGNS = np.array([[1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1]])
_PAIRS = np.array([[0, 1], [0, 2], [1, 2]])


class _Round(NamedTuple):
    is_gone: NDArray[np.bool_]
    neighbours: Longs  # three for each spin that is gone, padded with the ghost
    weights: Doubles


class Reduction(NamedTuple):
    core: IsingGraph
    kept: Longs  # the core's spins, in the whole graph
    rounds: list[_Round]

    @staticmethod
    def of(graph: IsingGraph) -> "Reduction":
        kept, rounds = np.arange(graph.spins), []
        while (is_gone := _independent_light_spins(graph)).sum() > LEAST_SHARE * graph.spins:
            graph, done = _eliminate(graph, is_gone)
            kept = kept[~is_gone]
            rounds.append(done)
        return Reduction(graph, kept, rounds)

    def expand(self, spins: Spins) -> Spins:
        """From the core's spins: each of the others is at its best beside its neighbours."""
        for is_gone, neighbours, weights in reversed(self.rounds):
            pulls = sum(weights[:, [i]] * spins[neighbours[:, i]] for i in range(3))
            whole = np.empty((len(is_gone), spins.shape[1]), np.int8)
            whole[~is_gone], whole[is_gone] = spins, np.where(pulls < 0, -1, 1)
            spins = whole
        return spins


def _independent_light_spins(graph: IsingGraph) -> NDArray[np.bool_]:
    is_light = np.bincount(graph.ends.ravel(), minlength=graph.spins) <= 3
    is_light[0] = False
    rivals = graph.ends[is_light[graph.ends[:, 0]] & is_light[graph.ends[:, 1]]]
    # Scrambled ranks, or a chain in order would lose only one spin in each round.
    ranks = rivals * 0x9E3779B1 % 2**32
    is_light[np.where(ranks[:, 0] < ranks[:, 1], rivals[:, 0], rivals[:, 1])] = False
    return is_light


def _eliminate(graph: IsingGraph, is_gone: NDArray[np.bool_]) -> tuple[IsingGraph, _Round]:
    ends, renumbered = graph.ends.ravel(), np.cumsum(~is_gone) - 1
    places = np.flatnonzero(is_gone[ends])
    places = places[np.argsort(ends[places], kind="stable")]
    rows = (np.cumsum(is_gone) - 1)[ends[places]]
    columns = np.arange(len(rows)) - np.searchsorted(rows, rows)
    neighbours, weights = np.zeros((is_gone.sum(), 3), np.int64), np.zeros((is_gone.sum(), 3))
    neighbours[rows, columns] = renumbered[ends[places ^ 1]]
    weights[rows, columns] = graph.weights[places // 2]
    # A spin at its best scores |its pull|, which three edges among its neighbours can match.
    a, b, c, d = (np.abs((weights * signs).sum(axis=1)) for signs in _SIGNS)
    triangles = np.column_stack([(a + b) - (c + d), (a - b) + (c - d), (a - b) - (c - d)]) / 4
    stays = np.ones(len(graph.weights), np.bool_)
    stays[places // 2] = False
    new_ends = np.concatenate([renumbered[graph.ends[stays]], neighbours[:, _PAIRS].reshape(-1, 2)])
    smaller = tidied(int(renumbered[-1]) + 1, new_ends, np.append(graph.weights[stays], triangles))
    return smaller, _Round(is_gone, neighbours, weights)
