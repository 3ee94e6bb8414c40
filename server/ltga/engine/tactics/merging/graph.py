"""An Ising model as a list of edges, and its contraction to the blocks that solutions share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.core.term_arrays import offsets
from ltga.engine.fitness.terms.quadratic import Couplings
from ltga.engine.kernels.arrays import Doubles, Longs
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.search.drafts.terms import TermDraft

Spins = NDArray[np.int8]  # of 1 and -1, with a row for each spin and a column for each solution


class IsingGraph(NamedTuple):
    """The score is the sum of weight * s * s'. Spin 0 is a ghost, whose edges are the fields."""

    spins: int
    ends: Longs
    weights: Doubles

    @staticmethod
    def of(couplings: Couplings) -> "IsingGraph":
        spins = np.arange(1, len(couplings.fields) + 1)
        links = np.column_stack([spins.repeat(np.diff(couplings.starts)), couplings.neighbours + 1])
        once = links[:, 0] < links[:, 1]
        ends = np.concatenate([links[once], np.column_stack([0 * spins, spins])])
        return tidied(len(spins) + 1, ends, np.append(couplings.weights[once], couplings.fields))

    def scores(self, solutions: Spins) -> Doubles:
        scores = np.zeros(solutions.shape[1])
        _add_scores(self, np.ascontiguousarray(solutions), scores)
        return scores

    def couplings(self) -> Couplings:
        """Of the spins but the ghost."""
        is_field = self.ends[:, 0] == 0
        fields = np.bincount(self.ends[is_field, 1] - 1, self.weights[is_field], self.spins - 1)
        ends = self.ends[~is_field] - 1
        order = np.argsort(ends.ravel(), kind="stable")
        starts = offsets(np.bincount(ends.ravel(), minlength=self.spins - 1)).astype(np.uint32)
        neighbours = ends.ravel()[order ^ 1].astype(np.uint32)
        return Couplings(
            starts, neighbours, self.weights[~is_field][order // 2], fields.astype(np.float64)
        )


def tidied(count: int, ends: Longs, weights: Doubles) -> IsingGraph:
    """With each pair once and its lower spin first, and with no loops or weights of 0."""
    low, high = np.minimum(ends[:, 0], ends[:, 1]), np.maximum(ends[:, 0], ends[:, 1])
    is_edge = (low != high) & (weights != 0)
    keys, places = np.unique((low * count + high)[is_edge], return_inverse=True)
    sums = np.bincount(places, weights[is_edge], len(keys))
    return IsingGraph(count, np.column_stack(np.divmod(keys[sums != 0], count)), sums[sums != 0])


@kernel
def _add_scores(graph: IsingGraph, solutions: Spins, scores: Doubles) -> None:
    for edge, weight in enumerate(graph.weights):
        one, other = solutions[graph.ends[edge, 0]], solutions[graph.ends[edge, 1]]
        for i in range(len(scores)):
            scores[i] += weight if one[i] == other[i] else -weight


@inlined
def _root(parents: Longs, spin: int) -> int:
    while parents[spin] != spin:
        parents[spin] = parents[parents[spin]]
        spin = parents[spin]
    return spin


@kernel
def contract(
    draft: TermDraft, graph: IsingGraph, solutions: Spins, blocks: Longs, cut: IsingGraph
) -> tuple[int, int]:
    """Joins two neighbours if they agree in every solution, or differ in every one.

    `blocks` begins as each spin's own number, and ends as its block's. `cut` gets the edges between
    blocks, signed so that all blocks up is the first solution. Counts the blocks and those edges.
    """
    draft.pay(graph.spins, 1)
    for edge in range(len(graph.weights)):
        first, second = graph.ends[edge, 0], graph.ends[edge, 1]
        agreement = 0
        for i in range(solutions.shape[1]):
            agreement += solutions[first, i] * solutions[second, i]
        if abs(agreement) == solutions.shape[1]:
            first, second = _root(blocks, first), _root(blocks, second)
            blocks[max(first, second)] = min(first, second)
    count = edges = 0
    for spin in range(graph.spins):  # A parent comes before its children, so it is numbered.
        is_root = blocks[spin] == spin
        blocks[spin] = count if is_root else blocks[blocks[spin]]
        count += is_root
    for edge, weight in enumerate(graph.weights):
        first, second = graph.ends[edge, 0], graph.ends[edge, 1]
        if blocks[first] != blocks[second]:
            cut.ends[edges, 0], cut.ends[edges, 1] = blocks[first], blocks[second]
            cut.weights[edges] = weight * solutions[first, 0] * solutions[second, 0]
            edges += 1
    return count, edges
