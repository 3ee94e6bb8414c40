"""The weighted distance between candidates' coordinates.

Each variable has three weights: on whether two values differ, on the gap between them, and on its
square. So it can act as a label, as a rough quantity or as a smooth one, in any mixture.
"""

from ltga.engine.kernels.arrays import Doubles
from ltga.engine.kernels.compile import kernel

DIFFERS, GAP, SQUARE = range(3)


@kernel
def add_distances(points: Doubles, columns: Doubles, weights: Doubles, distances: Doubles) -> None:
    """`points` has a candidate in each row, and `columns` one in each column."""
    for point in range(len(points)):
        for variable in range(len(columns)):
            own, on_differs = points[point, variable], weights[DIFFERS, variable]
            on_gap, on_square = weights[GAP, variable], weights[SQUARE, variable]
            for other in range(columns.shape[1]):
                gap = abs(columns[variable, other] - own)
                distances[point, other] += on_differs * (gap > 0) + gap * (on_gap + gap * on_square)


@kernel
def add_slopes(columns: Doubles, by_distance: Doubles, by_weight: Doubles) -> None:
    """The chain rule, from the slope in each pair's distance to the slope in each weight.

    `by_weight` keeps a sum for each candidate, as one running sum could not be vectorised.
    """
    for variable in range(len(columns)):
        for point in range(columns.shape[1]):
            own = columns[variable, point]
            for other in range(point):
                gap, slope = abs(columns[variable, other] - own), by_distance[point, other]
                by_weight[DIFFERS, variable, other] += slope * (gap > 0)
                by_weight[GAP, variable, other] += slope * gap
                by_weight[SQUARE, variable, other] += slope * gap * gap
