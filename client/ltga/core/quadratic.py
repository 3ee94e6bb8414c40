"""The terms of a quadratic function of bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.limits import MAX_TABLE_ENTRIES, check_limit
from ltga.core.matrix_terms import MatrixTerms, is_dense, plus_transpose
from ltga.core.term_arrays import check_total, join_terms, uniform_terms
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
    n, bits = len(matrix), np.arange(len(matrix))
    check_limit("entries of a matrix", n * n, 2 * MAX_TABLE_ENTRIES)
    diagonal = np.diagonal(matrix).astype(np.float64)
    singles = pair_terms(n, np.column_stack([bits, bits])[diagonal != 0], diagonal[diagonal != 0])
    terms = MatrixTerms(plus_transpose(matrix), singles)
    check_total("weights", terms.row_sums.sum() / 2 + np.abs(diagonal).sum())
    return terms if is_dense(n, int(np.count_nonzero(terms.pairs)) // 2) else terms.listed
