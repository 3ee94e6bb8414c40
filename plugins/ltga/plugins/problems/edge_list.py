"""Lines of `i j weight`: the body of a graph's file, and of a QUBO's."""

from array import array
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.engine import Instance, SpecError, Variables
from ltga.plugins.problems.words import check_count, declared_bits, read_counts, unexpected

Rows = Iterator[tuple[int, list[str]]]

_HEADER = "the header 'VERTICES EDGES'"


class Edges(NamedTuple):
    ends: NDArray[np.int32]  # two a row, counted from 0
    weights: NDArray[np.float64]
    lines: NDArray[np.int64]

    @property
    def loops(self) -> NDArray[np.bool_]:
        loops: NDArray[np.bool_] = self.ends[:, 0] == self.ends[:, 1]
        return loops


def read_graph(file: Instance) -> tuple[Variables, Edges]:
    """`n m`, then `m` edges counted from 1: all with a weight, or all without."""
    rows = file.rows(comments="c%")
    line, header = first_row(rows, _HEADER)
    if len(header) != 2:
        raise unexpected(line, _HEADER, header)
    vertices, declared = read_counts(line, header, _HEADER)
    variables = declared_bits(line, vertices)
    first = next(rows, None)
    rows = chain([first] if first else [], rows)
    edges = read_edges(rows, range(1, vertices + 1), weighted=not first or len(first[1]) != 2)
    check_count("edges", declared, edges.lines, line)
    return variables, edges


def first_row(rows: Rows, expected: str) -> tuple[int, list[str]]:
    for row in rows:
        return row
    raise SpecError(f"the file is empty: expected {expected}")


def read_edges(rows: Rows, numbers: range, *, weighted: bool = True) -> Edges:
    width = 3 if weighted else 2
    expected = "two variables and a weight" if weighted else "no weight, as the first edge has none"
    cells, lines = array("d"), array("q")
    for line, words in rows:
        if len(words) != width:
            raise unexpected(line, expected, words)
        try:
            # The ends too are read as reals, which is how numpy.savetxt writes them.
            cells.extend(map(float, words))
        except ValueError:
            raise unexpected(line, "numbers", words) from None
        lines.append(line)
    table = np.asarray(cells).reshape(-1, width)
    ends, weights = table[:, :2], table[:, 2].copy() if weighted else np.ones(len(table))
    valid = (ends >= numbers[0]) & (ends <= numbers[-1]) & (ends == np.floor(ends))
    for end in np.flatnonzero(~valid)[:1]:
        raise SpecError(
            f"line {lines[end // 2]}: variables are numbered {numbers[0]} to {numbers[-1]}, "
            f"not {ends.flat[end]:.15g}"
        )
    for edge in np.flatnonzero(~np.isfinite(weights))[:1]:
        raise SpecError(f"line {lines[edge]}: a weight must be finite, not {weights[edge]}")
    return Edges(ends.astype(np.int32) - numbers[0], weights, np.asarray(lines))
