"""Lines of `i j weight`: the body of a graph's file, and of a QUBO's."""

from array import array
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.engine import SpecError
from ltga.plugins.problems.words import check_count, check_size, read_counts, unexpected

Rows = Iterator[tuple[int, list[str]]]


class Edges(NamedTuple):
    """A graph's edges, or a sparse matrix's entries."""

    vertices: int
    ends: NDArray[np.int32]  # two a row, counted from 0
    weights: NDArray[np.float64]
    lines: NDArray[np.int64] | None = None  # for messages

    @property
    def loops(self) -> NDArray[np.bool_]:
        loops: NDArray[np.bool_] = self.ends[:, 0] == self.ends[:, 1]
        return loops

    def place(self, edge: int) -> str:
        if self.lines is None:
            return "row {}, column {}".format(*self.ends[edge])
        return f"line {self.lines[edge]}"

    def halves(self) -> tuple["Edges", NDArray[np.float64]]:
        """Each pair once, with its sum as `i j` where i <= j; and beside that its sum as `j i`."""
        keys = self.ends.min(axis=1).astype(np.int64) * self.vertices + self.ends.max(axis=1)
        _, firsts, pairs = np.unique(keys, return_index=True, return_inverse=True)
        is_lower = self.ends[:, 0] > self.ends[:, 1]
        upper, lower = (
            np.bincount(pairs[half], self.weights[half], len(firsts)).astype(np.float64)
            for half in (~is_lower, is_lower)
        )
        lines = None if self.lines is None else self.lines[firsts]
        return Edges(self.vertices, np.sort(self.ends[firsts], axis=1), upper, lines), lower


def first_row(rows: Rows, expected: str) -> tuple[int, list[str]]:
    for row in rows:
        return row
    raise SpecError(f"the file is empty: expected {expected}")


def read_counted(header: tuple[int, list[str]], rows: Rows, what: str, expected: str) -> Edges:
    """A header `n m`, and `m` rows counted from 1. Only edges may go without weights."""
    line, words = header
    if len(words) != 2:
        raise unexpected(line, expected, words)
    vertices, declared = read_counts(line, words, expected)
    check_size(line, vertices)
    first = next(rows, None)
    weighted = what != "edges" or not first or len(first[1]) != 2
    edges = read_edges(chain([first] if first else [], rows), range(1, vertices + 1), weighted)
    check_count(what, declared, np.asarray(edges.lines), line)
    return edges


def read_edges(rows: Rows, numbers: range, weighted: bool = True) -> Edges:
    width = 3 if weighted else 2
    expected = "two variables and a weight" if weighted else "no weight, as the first edge has none"
    table, lines = read_numbers(rows, width, expected)
    ends, weights = table[:, :2], table[:, 2].copy() if weighted else np.ones(len(table))
    valid = (ends >= numbers[0]) & (ends <= numbers[-1]) & (ends == np.floor(ends))
    for end in np.flatnonzero(~valid)[:1]:
        raise SpecError(
            f"line {lines[end // 2]}: variables are numbered {numbers[0]} to {numbers[-1]}, "
            f"not {ends.flat[end]:.15g}"
        )
    return Edges(len(numbers), ends.astype(np.int32) - numbers[0], weights, lines)


def read_numbers(
    rows: Rows, width: int, expected: str
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Rows of `width` finite numbers as a table, and the line of each."""
    cells, lines = array("d"), array("q")
    for line, words in rows:
        if len(words) != width:
            raise unexpected(line, expected, words)
        try:
            # An edge's ends too are read as reals, which is how numpy.savetxt writes them.
            cells.extend(map(float, words))
        except ValueError:
            raise unexpected(line, "numbers", words) from None
        lines.append(line)
    for cell in np.flatnonzero(~np.isfinite(cells))[:1]:
        raise SpecError(f"line {lines[cell // width]}: a weight must be finite, not {cells[cell]}")
    return np.asarray(cells).reshape(-1, width), np.asarray(lines)
