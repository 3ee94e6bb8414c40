"""The terms of a quadratic function of bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.term_arrays import check_entries, join_terms, uniform_terms
from ltga.core.terms import Terms


def pair_terms(n: int, ends: NDArray[Any], weights: NDArray[Any], constant: float = 0.0) -> Terms:
    """The constant, plus w * x[i] * x[j] for each row `i, j` of `ends`, over `n` bits."""
    alone = ends[:, 0] == ends[:, 1]
    parts = [
        uniform_terms(ends[alone, :1], 1, np.outer(weights[alone], [0, 1])),
        uniform_terms(ends[~alone], 1, np.outer(weights[~alone], [0, 0, 1])),
    ]
    if constant:
        parts.append(uniform_terms(np.empty((1, 0)), 1, np.array([[constant]])))
    return join_terms(parts)


def matrix_terms(matrix: NDArray[Any]) -> Terms:
    """x'Qx, for any square matrix of finite reals. The matrix is never written to."""
    folded = np.triu(matrix).astype(np.float64) + np.tril(matrix, -1).T
    check_entries(3 * int(np.count_nonzero(folded)))
    return pair_terms(len(matrix), np.argwhere(folded), folded[folded != 0])
