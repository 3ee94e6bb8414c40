"""The part of a fit that is beyond doubt. A search gains from guesses, but a report has none."""

import math
from collections import defaultdict

import numpy as np

from ltga.engine.kernels.arrays import Doubles, Ints
from ltga.engine.model.regression.design import Design, Group
from ltga.engine.model.regression.screen import evidence
from ltga.engine.model.regression.tables import Fit, LeastSquares, subsets

LOG_ODDS = 7.0  # against noise, beyond one in as many sets of variables as there are


def certain_tables(design: Design, answers: Doubles, fit: Fit) -> list[tuple[Group, Doubles]]:
    """Fitted again in the answers' own units. The last is a constant."""
    mean, scale = answers.mean(), np.ptp(answers)
    model = LeastSquares(design, (answers - mean) / scale, [], lambda work: None)
    model.fit(certain_groups(fit, design.sizes))
    return [*((group, scale * table) for group, table in model.tables.items()), ((), mean[None])]


def certain_groups(fit: Fit, sizes: Ints) -> list[Group]:
    components: defaultdict[Group, Doubles] = defaultdict(lambda: np.zeros(()))
    for group, table in fit.tables.items():
        grid = table.reshape(sizes[list(group)], order="F")
        for part in subsets(group):
            others = tuple(place for place, variable in enumerate(group) if variable not in part)
            components[part] = components[part] + grid.mean(others)
    return [part for part, grid in components.items() if _is_certain(grid, fit, len(sizes))]


def _is_certain(grid: Doubles, fit: Fit, variables: int) -> bool:
    """Whether all the grid's variables interact together."""
    for axis in range(grid.ndim):
        grid = grid - grid.mean(axis, keepdims=True)
    energy, freedom = (grid * grid).mean() * fit.precision, math.prod(n - 1 for n in grid.shape)
    return freedom > 0 and evidence(energy, freedom) > grid.ndim * math.log(variables) + LOG_ODDS
