"""A dimod model as a problem. dimod itself is never imported."""

from typing import Any

import numpy as np

from ltga.core.dimod_tables import constrained_problem, discrete_problem
from ltga.core.errors import SpecError
from ltga.core.matrix_objects import in_order, is_from
from ltga.core.problem import Problem
from ltga.core.term_arrays import join_terms, uniform_terms
from ltga.core.variables import Variables


def is_dimod_model(given: object) -> bool:
    return is_from("dimod", given)


def dimod_problem(model: Any) -> Problem:
    """Minimises the model's energy. Variables are named by their labels."""
    kinds = {kind.__name__ for kind in type(model).__mro__}
    if "DiscreteQuadraticModel" in kinds:
        return discrete_problem(model)
    if kinds & {"ConstrainedQuadraticModel", "QuadraticModel"}:
        return constrained_problem(model)
    if "BinaryQuadraticModel" not in kinds:
        raise SpecError(
            "a dimod model must be a binary, discrete, constrained or plain quadratic model, "
            f"not {type(model).__name__}"
        )
    labels = in_order(model.variables)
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
