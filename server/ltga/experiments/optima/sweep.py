"""Dynamic programming along the terms, in the order that they are listed."""

import math

import numpy as np
from numpy.typing import NDArray

from ltga.experiments.optima.tables import Table

MAX_STATES = 2**16


def sweep(tables: list[Table]) -> float | None:
    """The largest sum, or None if too many variables lie between the terms done and the rest."""
    last_use = {v: place for place, table in enumerate(tables) for v in table.variables}
    best = Table([], np.zeros(()))  # of the terms so far, for each value of the open variables
    for place, table in enumerate(tables):
        sizes = _sizes(best) | _sizes(table)
        if math.prod(sizes.values()) > MAX_STATES:
            return None
        variables = sorted(sizes)
        total = _spread(best, variables) + _spread(table, variables)
        closed = tuple(axis for axis, v in enumerate(variables) if last_use[v] == place)
        best = Table([v for v in variables if last_use[v] > place], total.max(closed))
    return float(best.values)


def _sizes(table: Table) -> dict[int, int]:
    return dict(zip(table.variables, table.values.shape, strict=True))


def _spread(table: Table, variables: list[int]) -> NDArray[np.float64]:
    """With an axis for each of the sorted `variables`."""
    sizes = _sizes(table)
    in_order = table.values.transpose(np.argsort(table.variables))
    return in_order.reshape([sizes.get(variable, 1) for variable in variables])
