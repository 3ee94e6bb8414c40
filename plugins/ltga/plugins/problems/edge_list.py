"""Lines of `i j weight`: the body of a graph's file, and of a QUBO's."""

from array import array
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.core.errors import SpecError
from ltga.core.variables import Variables
from ltga.engine.instance import Instance
from ltga.plugins.problems.words import check_count, declared_bits, read_counts, unexpected

Rows = Iterator[tuple[int, list[str]]]

_HEADER = "the header 'VERTICES EDGES'"


class Edges(NamedTuple):
    ends: NDArray[np.int64]  # two a row, counted from 0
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
    ends, weights, lines = array("q"), array("d"), array("q")
    for line, words in rows:
        try:
            first, second, weight = words if weighted else (*words, "1")
            ends.append(int(first))
            ends.append(int(second))
            weights.append(float(weight))
        except (ValueError, OverflowError):
            expected = "two integers and a weight" if weighted else "two integers, as above"
            raise unexpected(line, expected, words) from None
        lines.append(line)
    pairs = np.asarray(ends)
    for end in np.flatnonzero((pairs < numbers[0]) | (pairs > numbers[-1]))[:1]:
        raise SpecError(
            f"line {lines[end // 2]}: variables are numbered {numbers[0]} to {numbers[-1]}, "
            f"not {pairs[end]}"
        )
    for edge in np.flatnonzero(~np.isfinite(weights))[:1]:
        raise SpecError(f"line {lines[edge]}: a weight must be finite, not {weights[edge]}")
    pairs -= numbers[0]
    return Edges(pairs.reshape(-1, 2), np.asarray(weights), np.asarray(lines))
