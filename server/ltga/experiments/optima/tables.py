"""A problem's terms as arrays with an axis for each variable."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.core.problem import Problem

MAX_ENTRIES = 2**22


class Table(NamedTuple):
    variables: list[int]
    values: NDArray[np.float64]


def tables_of(problem: Problem, sign: float) -> list[Table] | None:
    """None for a black box, constraints, several objectives, or terms too wide to write out."""
    terms = problem.terms
    if terms is None or terms.violations.any() or problem.objectives:
        return None
    tables, entries = [], 0
    for base, start, end in zip(terms.bases, terms.starts, terms.starts[1:], strict=False):
        variables = terms.members[start:end]
        shape = problem.variables.sizes[variables].tolist()
        entries += math.prod(shape)
        if entries > MAX_ENTRIES:
            return None
        offsets = np.tensordot(terms.strides[start:end], np.indices(shape), 1)
        tables.append(Table(variables.tolist(), np.asarray(sign * terms.values[base + offsets])))
    return tables
