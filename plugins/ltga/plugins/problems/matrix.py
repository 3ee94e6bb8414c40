"""Square matrices: as a table of text, in NumPy's .npy, or in Matrix Market."""

import io
import json
import re
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.engine import Instance, SpecError
from ltga.plugins.problems.cells import is_number, read_cells
from ltga.plugins.problems.edge_list import Edges, Rows, first_row, read_edges, read_numbers
from ltga.plugins.problems.words import (
    check_count,
    check_names,
    check_size,
    read_counts,
    unexpected,
)

Matrix = NDArray[Any] | Edges

_BANNER = re.compile(rb"(?:\xef\xbb\xbf)?\s*%%?MatrixMarket\b([^\r\n]*)", re.IGNORECASE)
_KINDS = "'%%MatrixMarket matrix coordinate|array real|integer|pattern general|symmetric'"


def says_matrix(file: Instance) -> bool:
    return file.data.startswith(np.lib.format.MAGIC_PREFIX) or bool(_BANNER.match(file.data))


def read_matrix(file: Instance) -> tuple[Matrix, list[str]]:
    """The matrix, dense or sparse, and its rows' names if it has any."""
    if file.data.startswith(np.lib.format.MAGIC_PREFIX):
        return _read_npy(file.data)
    return (read_market(file), []) if says_matrix(file) else _read_table(file)


def read_market(file: Instance) -> Matrix:
    banner = _BANNER.match(file.data)
    kinds = banner[1].decode(errors="replace").lower().split() if banner else []
    rows = file.rows(comments="%")
    match kinds:
        case [
            "matrix",
            "coordinate" | "array" as layout,
            "real" | "double" | "integer" | "pattern" as field,
            "general" | "symmetric" as symmetry,
        ]:
            expected = "'ROWS COLUMNS'" if layout == "array" else "'ROWS COLUMNS ENTRIES'"
        case _:
            raise unexpected(1, _KINDS, kinds or first_row(rows, _KINDS)[1])
    line, header = first_row(rows, expected)
    if len(header) != len(expected.split()):
        raise unexpected(line, expected, header)
    n, columns, *declared = read_counts(line, header, expected)
    _check_square((n, columns))
    check_size(line, n)
    if layout == "array":
        return _read_columns(rows, line, n, symmetry == "symmetric")
    entries = read_edges(rows, range(1, n + 1), field != "pattern")
    check_count("entries", declared[0], np.asarray(entries.lines), line)
    return entries if symmetry == "general" else mirrored(entries)


def mirrored(triangle: Edges) -> Edges:
    """The whole of a symmetric matrix, of which each pair is listed one way only."""
    pairs, lower = triangle.halves()
    for pair in np.flatnonzero((pairs.weights != 0) & (lower != 0))[:1]:
        raise SpecError(
            f"{pairs.place(pair)}: this entry is listed on both sides of the diagonal, but in "
            "this format one side stands for both"
        )
    once, across = pairs.weights + lower, ~pairs.loops
    return Edges(
        pairs.vertices,
        np.concatenate([pairs.ends, pairs.ends[across, ::-1]]),
        np.concatenate([once, once[across]]),
    )


def _read_columns(rows: Rows, line: int, n: int, is_symmetric: bool) -> Matrix:
    cells, lines = read_numbers(rows, 1, "one number")
    check_count("entries", n * (n + 1) // 2 if is_symmetric else n * n, lines, line)
    if not is_symmetric:
        return cells.reshape(n, n).T
    matrix, upper = np.empty((n, n)), np.triu_indices(n)
    matrix[upper] = matrix.T[upper] = cells[:, 0]
    return matrix


def _read_npy(data: bytes) -> tuple[Matrix, list[str]]:
    """`ltga.core.matrix_objects` also writes a sparse matrix as records, and names at the end."""
    stream, formats = io.BytesIO(data), np.lib.format
    try:
        is_first = formats.read_magic(stream) == (1, 0)
        read_header = formats.read_array_header_1_0 if is_first else formats.read_array_header_2_0
        shape, by_columns, kind = read_header(stream)
        # A view: numpy.load would copy, and would believe a shape that the file cannot fill.
        cells = np.frombuffer(data, kind, int(np.prod(shape)), stream.tell())
        cells = cells.reshape(shape, order="F" if by_columns else "C")
        names = [*map(str, json.loads(data[stream.tell() + cells.nbytes :] or b"[]"))]
    except (ValueError, TypeError, SyntaxError, OverflowError) as error:
        raise SpecError(f"not one whole .npy array of numbers: {error!r:.200}") from None
    matrix = _sparse(cells) if kind.names == ("row", "column", "value") else _dense(cells)
    n = matrix.vertices if isinstance(matrix, Edges) else len(matrix)
    if names and not len(names) == len(set(names)) == n:
        raise SpecError(f"the {n:,} rows need as many different names")
    return matrix, names


def _dense(cells: NDArray[Any]) -> NDArray[Any]:
    _check_square(cells.shape)
    if cells.dtype.kind not in "biuf":
        raise SpecError(f"a matrix must hold real numbers, not {cells.dtype}")
    if not np.isfinite([cells.min(), cells.max()]).all():
        row, column = np.argwhere(~np.isfinite(cells))[0]
        raise SpecError(f"row {row}, column {column}: a weight must be finite")
    return cells


def _sparse(records: NDArray[Any]) -> Edges:
    ends = np.column_stack([records["row"], records["column"]]).astype(np.int32)
    entries = Edges(int(ends.max(initial=0)) + 1, ends, records["value"].astype(np.float64))
    for entry in np.flatnonzero(~np.isfinite(entries.weights) | (ends < 0).any(axis=1))[:1]:
        raise SpecError(f"{entries.place(entry)}: a weight must be finite, and within the matrix")
    kept = entries.weights != 0
    return Edges(entries.vertices, ends[kept], entries.weights[kept])


def _read_table(file: Instance) -> tuple[Matrix, list[str]]:
    """Names may head the columns, and may then begin the rows too, as pandas writes them."""
    rows = read_cells(file)
    line, first = first_row(rows, "a matrix")
    firsts = [cells[0] for _, cells in read_cells(file)][1:]
    if not first[0] or (firsts == first[1:] and not is_number(first[0])):
        names, rows = first[1:], _without_names(rows, first[1:])
    elif any(map(is_number, first)) and first != [*map(str, range(len(firsts)))]:
        names, rows = [], chain([(line, first)], rows)
    else:
        names = first
    n = len(names or first)
    matrix, lines = read_numbers(rows, n, f"a row of {n:,} numbers")
    if len(matrix) != n:
        raise SpecError(
            f"line {lines[-1] if len(lines) else line}: a matrix must be square, not "
            f"{len(matrix):,} by {n:,}; if the rows list entries or edges, say so with -p format="
        )
    return matrix, check_names(names)


def _without_names(rows: Rows, names: list[str]) -> Rows:
    for row, (line, cells) in enumerate(rows):
        if cells[:1] != names[row : row + 1]:
            expected = "rows named as the columns are, and in their order, or -p format="
            raise unexpected(line, expected, cells)
        yield line, cells[1:]


def _check_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1] or not shape[0]:
        raise SpecError(f"a matrix must be square and not empty, but its shape is {shape}")
