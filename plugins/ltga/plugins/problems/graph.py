"""A graph's file, in any of the formats that Max-Cut and spin glasses come in."""

from typing import NamedTuple

import numpy as np

from ltga.engine import Instance, Parameter, SpecError
from ltga.plugins.problems.cells import is_spreadsheet, small_square
from ltga.plugins.problems.edge_list import Edges, Rows, first_row, read_counted
from ltga.plugins.problems.matrix import Matrix, read_market, read_matrix, says_matrix
from ltga.plugins.problems.pairs import read_pairs
from ltga.plugins.problems.words import unexpected

FORMAT = Parameter(
    "format",
    str,
    "The file's format, where neither its header nor its extension says.",
    choices=("gset", "dimacs", "matrix-market", "pairs", "matrix"),
)
HEADING = Parameter("heading", bool, "Whether pairs begin with a heading, where that is unclear.")

_GSET = "the header 'VERTICES EDGES'"
_DIMACS = "the header 'p edge VERTICES EDGES'"


class Graph(NamedTuple):
    edges: Edges
    names: list[str]  # empty unless the file has its own for the vertices
    format: str


def read_graph(file: Instance, format: str | None, heading: bool | None) -> Graph:
    chosen, names = format or ("pairs" if heading is not None else _format_of(file)), list[str]()
    rows = file.rows(comments="c%")
    if chosen == "pairs":
        edges, names = read_pairs(file, heading)
        edges = _undirected(edges) if _is_adjacency_list(edges) else edges
    elif chosen == "matrix":
        matrix, names = read_matrix(file)
        edges = _undirected(matrix)
    elif chosen == "matrix-market":
        edges = _undirected(read_market(file))
    elif chosen == "dimacs":
        edges = _undirected(_read_dimacs(rows))
    else:
        edges = _read_gset(rows) if format else _read_if_gset(file, rows)
    return Graph(edges, names, chosen)


def is_weighted(file: Instance) -> bool:
    return any(len(words) == 3 for _, words in file.rows(comments="c%"))


def _format_of(file: Instance) -> str:
    if says_matrix(file):
        return "matrix"
    _, first = first_row(file.rows(comments="c%"), _GSET)
    if first[0] == "p" and len(first) > 3:
        return "dimacs"
    if not is_spreadsheet(file):
        return "gset"
    square = small_square(file)
    if square and not np.diagonal(square).any():
        raise SpecError("this may be edges or a matrix; give -p format=pairs or -p format=matrix")
    return "pairs"


def _read_gset(rows: Rows) -> Edges:
    return read_counted(first_row(rows, _GSET), rows, "edges", _GSET)


def _read_if_gset(file: Instance, rows: Rows) -> Edges:
    """Two numbers make a weak header, since an edge looks the same."""
    try:
        edges = _read_gset(rows)
    except SpecError as error:
        raise type(error)(f"{error} (with no header, give -p format=pairs or matrix)") from None
    header = np.array([edges.vertices, len(edges.ends)]) - 1
    if (
        header[0] > header[1]
        and np.isin(header, edges.ends).all()
        and not np.isin(edges.ends, header).all(axis=1).any()
        and not is_weighted(file)
    ):
        raise SpecError(
            "the first line may be a header or an edge; give -p format=gset or -p format=pairs"
        )
    return edges


def _read_dimacs(rows: Rows) -> Edges:
    line, header = first_row(rows, _DIMACS)
    if header[:2] not in (["p", "edge"], ["p", "edges"], ["p", "col"]) or len(header) != 4:
        raise unexpected(line, _DIMACS, header)
    return read_counted((line, header[2:]), _without_marks(rows), "edges", _DIMACS)


def _without_marks(rows: Rows) -> Rows:
    for line, words in rows:
        if words[0] == "e":
            yield line, words[1:]
        elif words[0] != "n":  # a vertex's weight, which no cut counts
            raise unexpected(line, "an edge, 'e FIRST SECOND'", words)


def _is_adjacency_list(edges: Edges) -> bool:
    """Whether most edges are listed from both ends alike. One slip must not double the rest."""
    once, backwards = edges.halves()
    mirrored = (once.weights == backwards) & (backwards != 0)
    return bool(2 * mirrored.sum() > (~once.loops).sum())


def _undirected(matrix: Matrix) -> Edges:
    """An adjacency matrix has each edge on one side of its diagonal, or on both alike."""
    if not isinstance(matrix, Edges):
        ends = np.argwhere(matrix).astype(np.int32)
        matrix = Edges(len(matrix), ends, matrix[matrix != 0].astype(np.float64))
    edges, lower = matrix.halves()
    upper = edges.weights
    for edge in np.flatnonzero((upper != 0) & (lower != 0) & ~np.isclose(upper, lower, 1e-9, 0))[
        :1
    ]:
        raise SpecError(
            f"{edges.place(edge)}: the edge weighs {upper[edge]:.15g} one way and "
            f"{lower[edge]:.15g} the other; a graph's matrix must be symmetric or triangular"
        )
    return edges._replace(weights=np.where(upper != 0, upper, lower))
