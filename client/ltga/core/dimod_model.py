"""A dimod model as a problem. dimod itself is never imported."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from ltga.core.errors import SpecError
from ltga.core.problem import Problem
from ltga.core.term_arrays import join_terms, uniform_terms
from ltga.core.variables import Variables


def is_dimod_model(given: object) -> bool:
    return any(kind.__module__.startswith("dimod.") for kind in type(given).__mro__)


def dimod_problem(model: Any) -> Problem:
    """Minimises the energy of a BinaryQuadraticModel. Variables are named by their labels."""
    if not any(kind.__name__ == "BinaryQuadraticModel" for kind in type(model).__mro__):
        raise SpecError(f"a dimod model must be a BinaryQuadraticModel, not {type(model).__name__}")
    labels = _in_order(model.variables)
    low, high = sorted(model.vartype.value)
    linear, (rows, columns, quadratic), offset = model.to_numpy_vectors(labels)
    biased, pairs = np.flatnonzero(linear), np.column_stack([rows, columns])
    parts = [
        uniform_terms(biased[:, None], 1, np.outer(linear[biased], [low, high])),
        uniform_terms(pairs, 1, np.outer(quadratic, [low * low, low * high, high * high])),
        uniform_terms(np.empty((1, 0)), 1, np.array([[offset]])),
    ]
    # A search needs a variable, so a constant model gets one that has a single value and no name.
    named = dict.fromkeys(labels, (low, high))
    variables = Variables.parse(named) if named else Variables(np.ones(1, np.int32), {})
    return Problem(variables, False, join_terms(parts))


def _in_order(labels: Iterable[Hashable]) -> list[Hashable]:
    """The model's order, but labels 0 to n - 1 are positions, as dimod takes them in a list."""
    listed = list(labels)
    return list(range(len(listed))) if set(listed) == set(range(len(listed))) else listed
