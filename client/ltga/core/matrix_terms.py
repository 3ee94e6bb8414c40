"""Terms over bits, most pairs of which interact: a matrix takes 16 bytes a pair, not 52."""

from collections.abc import Iterator
from dataclasses import fields
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.term_arrays import check_entries, join_terms, uniform_terms
from ltga.core.terms import Terms

LEAST_DENSITY = 1 / 16  # Above it, adding a whole row is quicker than following links.
LEAST_DEGREE = 40  # Below it, a problem might be narrow enough to solve outright.
_TILE = 256  # A square of this side stays in the cache while it is transposed.


class MatrixTerms(Terms):
    """The terms of `rest`, plus `pairs[i, j] * x[i] * x[j]` for each i < j.

    `pairs` is symmetric, with a zero diagonal. The arrays that all `Terms` have are made on first
    use, with a term for each pair.
    """

    pairs: NDArray[np.float64]
    rest: Terms
    is_exact: bool  # False if it was rounded from `listed`, which then has the true values

    def __init__(
        self,
        pairs: NDArray[np.float64],
        rest: Terms,
        listed: Terms | None = None,
        is_exact: bool = True,
    ) -> None:
        vars(self).update(pairs=pairs, rest=rest, is_exact=is_exact)
        if listed is not None:
            vars(self)["listed"] = listed

    @cached_property
    def row_sums(self) -> NDArray[np.float64]:
        """Of the weights' sizes."""
        return np.concatenate([np.abs(self.pairs[rows]).sum(1) for rows in tiles(len(self.pairs))])

    @cached_property
    def extremes(self) -> tuple[float, float]:
        return float(self.pairs.min()), float(self.pairs.max())

    @cached_property
    def listed(self) -> Terms:
        check_entries(3 * int(np.count_nonzero(self.pairs)) // 2)
        ends = np.argwhere(np.triu(self.pairs))
        tables = np.outer(self.pairs[ends[:, 0], ends[:, 1]], [0, 0, 1])
        return join_terms([self.rest, uniform_terms(ends, 1, tables)])

    def __getattr__(self, name: str) -> Any:
        if name not in (field.name for field in fields(Terms)):
            raise AttributeError(name)
        return getattr(self.listed, name)

    def __repr__(self) -> str:
        return f"MatrixTerms({self.pairs!r}, {self.rest!r})"


def is_dense(variables: int, pairs: int) -> bool:
    return 2 * pairs >= variables * max(LEAST_DENSITY * variables, LEAST_DEGREE)


def plus_transpose(matrix: NDArray[Any]) -> NDArray[np.float64]:
    """`matrix + matrix.T` with a zero diagonal, and no other copy on the way."""
    total = np.empty(matrix.shape)
    for rows in tiles(len(matrix)):
        for columns in tiles(len(matrix)):
            tile = total[rows, columns]
            np.add(matrix[rows, columns], matrix[columns, rows].T, out=tile, dtype=np.float64)
    np.fill_diagonal(total, 0)
    return total


def tiles(count: int) -> Iterator[slice]:
    return (slice(start, start + _TILE) for start in range(0, count, _TILE))
