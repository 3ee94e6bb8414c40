"""Dominance and hypervolume of points: one in each row, signed so that the greater value wins.

moocore is imported on first use, so that a run with one objective never waits for it.
"""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]


def nondominated(points: Points) -> NDArray[np.bool_]:
    """Of equal points, only the first counts."""
    import moocore

    marked = np.zeros(len(points), np.bool_)
    if len(points):
        distinct, first = np.unique(points + 0.0, axis=0, return_index=True)
        marked[first] = moocore.is_nondominated(distinct, maximise=True)
    return marked


def layers(points: Points) -> NDArray[np.int64]:
    """0 for the points that none dominates, 1 for those that only these do, and so on."""
    import moocore

    ranks = np.asarray(moocore.pareto_rank(points, maximise=True), np.int64)
    return ranks - int(ranks.min())


def hypervolume(points: Points, reference: Points) -> float:
    """A point that is not better than the reference in every objective adds nothing."""
    import moocore

    inside = points[(points > reference).all(axis=1)]
    return float(moocore.hypervolume(inside, ref=reference, maximise=True)) if len(inside) else 0.0


def best_first(points: Points) -> NDArray[np.intp]:
    """By the first objective, ties by the next, and equal points as they come."""
    return np.lexsort(-points.T[::-1])


def spread(points: Points, count: int) -> list[int]:
    """The places of so many points: each objective's best and worst, and then always the one
    that is farthest from those taken, with every objective scaled to its span."""
    if not len(points):
        return []
    order = best_first(points)
    columns = np.ascontiguousarray(points[order].T) / 2  # A span must not overflow.
    spans = np.ptp(columns, axis=1, keepdims=True)
    columns = (columns - columns.min(axis=1, keepdims=True)) / np.where(spans, spans, 1.0)
    extremes = list(dict.fromkeys([0, *columns.argmax(axis=1), *columns.argmin(axis=1)]))
    taken, gaps = [], np.full(len(points), np.inf)
    for turn in range(min(count, len(points))):
        place = extremes[turn] if turn < len(extremes) else gaps.argmax()
        np.minimum(gaps, np.square(columns - columns[:, place, None]).sum(axis=0), out=gaps)
        gaps[place] = -1.0
        taken.append(int(order[place]))
    return taken
