"""A spin glass's ground state, as an integer program with a bit for each edge: is it cut?

Some spins give those bits exactly when every cycle has an even number of cut edges. The cycles'
inequalities are too many to list, so each round adds those that the last answer broke (Barahona
and Mahjoub's separation). The bits are let be fractions for as long as that finds any.
"""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse.csgraph import dijkstra

from ltga.core.errors import LtgaError
from ltga.experiments.optima.tables import Table

MAX_EDGES = 2_048
MAX_DEGREE = 6
_STEP = 1e-5  # added to each edge's length, so that short cycles are preferred
_CLEARLY_BROKEN = 0.98

Edge = tuple[int, int]
# Steps round a cycle: an edge's number, and whether to take it as cut. An odd number are, so no
# spins can agree with them all.
Walk = tuple[tuple[int, bool], ...]


def ground_state(tables: list[Table]) -> float | None:
    """The largest sum, or None unless the terms are a sparse graph's couplings."""
    uncut = 0.0
    gains: dict[Edge, float] = defaultdict(float)
    for variables, values in tables:
        if values.shape != (2, 2) or (values != values[::-1, ::-1]).any():
            return None
        uncut += values[0, 0]
        gains[min(variables), max(variables)] += values[0, 1] - values[0, 0]
    if len(gains) > MAX_EDGES or np.bincount(np.ravel(list(gains))).max() > MAX_DEGREE:
        return None
    edges = np.unique(list(gains), return_inverse=True)[1].reshape(-1, 2)
    return float(uncut) + _best_cut(edges, np.array(list(gains.values())))


def _best_cut(edges: NDArray[np.intp], gains: NDArray[np.float64]) -> float:
    walks: set[Walk] = set()
    cut = (gains > 0).astype(float)
    while True:
        if broken := _broken_walks(edges, cut):
            walks |= broken
            cut = _solve(gains, sorted(walks), whole=False)
        elif np.allclose(cut, cut.round(), atol=1e-6):
            return float(cut.round() @ gains)
        else:
            cut = _solve(gains, sorted(walks), whole=True)


def _broken_walks(edges: NDArray[np.intp], cut: NDArray[np.float64]) -> set[Walk]:
    """Shortest paths from each spin to its twin, in two copies of the graph that cut edges join."""
    count, (first, second) = int(edges.max()) + 1, edges.T
    tails = np.concatenate([first, first + count, first, first + count])
    heads = np.concatenate([second, second + count, second + count, second])
    lengths = np.concatenate([cut, cut, 1 - cut, 1 - cut]).clip(0) + _STEP
    graph = sparse.csr_matrix((lengths, (tails, heads)), shape=(2 * count, 2 * count))
    distances, previous = dijkstra(graph, False, range(count), True, limit=1)
    numbers = {frozenset(edge): number for number, edge in enumerate(edges.tolist())}
    walks = set()
    for spin in np.flatnonzero(distances.diagonal(count) < _CLEARLY_BROKEN):
        steps, node = [], spin + count
        while node != spin:
            before = previous[spin, node]
            edge = numbers[frozenset((node % count, before % count))]
            steps.append((edge, bool((node < count) != (before < count))))
            node = before
        walks.add(tuple(sorted(steps)))
    return walks


def _solve(gains: NDArray[np.float64], walks: list[Walk], *, whole: bool) -> NDArray[np.float64]:
    steps = np.array([(row, *step) for row, walk in enumerate(walks) for step in walk])
    rows, columns, taken_as_cut = steps.T
    matrix = sparse.csr_matrix((2 * taken_as_cut - 1, (rows, columns)), (len(walks), len(gains)))
    result = milp(
        -gains,
        constraints=LinearConstraint(matrix, ub=np.bincount(rows, taken_as_cut) - 1),
        integrality=whole,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    )
    if not result.success:
        raise LtgaError(f"the integer program for a ground state failed: {result.message}")
    return np.asarray(result.x)
