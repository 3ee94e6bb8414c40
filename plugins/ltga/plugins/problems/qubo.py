"""Quadratic unconstrained binary optimization."""

import math
import re
from itertools import islice

import numpy as np

from ltga.engine import (
    Instance,
    Parameter,
    Problem,
    ProblemPlugin,
    SpecError,
    matrix_terms,
    pair_terms,
)
from ltga.plugins.problems.cells import extension, is_spreadsheet, small_square
from ltga.plugins.problems.edge_list import Edges, first_row, read_counted, read_edges
from ltga.plugins.problems.matrix import mirrored, read_matrix, says_matrix
from ltga.plugins.problems.pairs import read_pairs
from ltga.plugins.problems.spin_glass import ising_terms
from ltga.plugins.problems.words import bits, check_count, check_size, read_counts, unexpected

_QBSOLV = "the header 'p qubo TOPOLOGY VARIABLES NODES COUPLERS'"
_SYMMETRIC = "the header 'VARIABLES ENTRIES'"
_ORLIB = "the number of problems"

_VARTYPE = re.compile(rb"#.*vartype *[:=] *(\w+)")
_PREAMBLE = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*[cC#][^\r\n]*)*")


def build(file: Instance, format: str | None, instance: int | None) -> Problem:
    format = format or _format_of(file)
    if instance is not None and format != "orlib":
        raise SpecError("instance picks one of a file's problems, so it needs -p format=orlib")
    if format == "matrix":
        matrix, names = read_matrix(file)
        if isinstance(matrix, Edges):
            return _problem(_folded(matrix), names)
        return Problem(bits(len(matrix), names), False, matrix_terms(matrix))
    if format == "coo":
        return _read_coo(file)
    if format == "orlib":
        return _problem(_read_orlib(file, instance), [], maximize=True)
    entries = _read_qbsolv(file) if format == "qbsolv" else _read_symmetric(file)
    scale, offset = _noted(file, "scale", 1.0), _noted(file, "offset", 0.0)
    return _problem(entries._replace(weights=scale * entries.weights), [], scale * offset)


def _problem(
    entries: Edges, names: list[str], constant: float = 0.0, *, maximize: bool = False
) -> Problem:
    variables = bits(entries.vertices, names)
    terms = pair_terms(entries.vertices, entries.ends, entries.weights, constant)
    return Problem(variables, maximize, terms)


def _format_of(file: Instance) -> str:
    if says_matrix(file):
        return "matrix"
    line, first = first_row(file.rows(comments="cC"), _QBSOLV)
    if first[:2] == ["p", "qubo"]:
        return "qbsolv"
    if extension(file) == ".coo" or _VARTYPE.search(_preamble(file)):
        return "coo"
    if extension(file) == ".sparse":
        return "symmetric"
    if not is_spreadsheet(file):
        raise unexpected(line, f"{_QBSOLV}, or -p format=symmetric|orlib|coo|matrix", first)
    square = small_square(file)
    if len(square) == 3 and all(end >= 0 and end.is_integer() for row in square for end in row[:2]):
        raise SpecError("this may be entries or a matrix; give -p format=coo or -p format=matrix")
    return "matrix"


def _preamble(file: Instance) -> bytes:
    """The comments that the file begins with."""
    found = _PREAMBLE.match(file.data)
    return found[0] if found else b""


def _noted(file: Instance, key: str, default: float) -> float:
    """QUBOTools writes a scale and an offset as comments, and means scale * (x'Qx + offset)."""
    pattern = rb"(?:^|[\r\n\xbf])\s*[c#]\s+%b\s*:\s*([-+]?\d+\.?\d*(?:[eE][-+]?\d+)?)\s*(?:\r|\n|$)"
    found = re.search(pattern % key.encode(), _preamble(file))
    if found and not math.isfinite(float(found[1])):
        raise SpecError(f"the {key} must be finite")
    return float(found[1]) if found else default


def _folded(matrix: Edges) -> Edges:
    pairs, lower = matrix.halves()
    weights = pairs.weights + lower
    return Edges(pairs.vertices, pairs.ends[weights != 0], weights[weights != 0])


def _read_qbsolv(file: Instance) -> Edges:
    rows = file.rows(comments="cC")
    line, header = first_row(rows, _QBSOLV)
    if len(header) != 6 or header[:2] != ["p", "qubo"]:
        raise unexpected(line, _QBSOLV, header)
    count, nodes, couplers = read_counts(line, header, _QBSOLV, skip=3)
    check_size(line, count)
    entries = read_edges(rows, range(count))
    lines = np.asarray(entries.lines)
    check_count("nodes", nodes, lines[entries.loops], line)
    check_count("couplers", couplers, lines[~entries.loops], line)
    return entries


def _read_symmetric(file: Instance) -> Edges:
    rows = file.rows(comments="c%")
    return _folded(mirrored(read_counted(first_row(rows, _SYMMETRIC), rows, "entries", _SYMMETRIC)))


def _read_orlib(file: Instance, instance: int | None) -> Edges:
    rows = file.rows(comments="c%")
    line, header = first_row(rows, _ORLIB)
    if len(header) != 1:
        raise unexpected(line, _ORLIB, header)
    (count,) = read_counts(line, header, _ORLIB)
    if (instance is None and count != 1) or (instance or 1) > count:
        raise SpecError(
            f"the file holds {count:,} problems; pick one with -p instance=1 to {count}"
        )
    problems, lines = [], []
    for start, words in rows:
        declared = read_counts(start, words, _SYMMETRIC)[-1]
        body = islice(rows, min(declared, len(file.data)))
        problems.append(read_counted((start, words), body, "entries", _SYMMETRIC))
        lines.append(start)
    check_count("problems", count, np.array(lines), line)
    return _folded(mirrored(problems[(instance or 1) - 1]))


def _read_coo(file: Instance) -> Problem:
    entries, names = read_pairs(file, None, weighted=True)
    declared = _VARTYPE.search(_preamble(file))
    vartype = declared[1].decode().upper() if declared else "BINARY"
    if vartype == "BINARY":
        return _problem(entries, names)
    if vartype != "SPIN":
        raise SpecError(f"vartype must be BINARY or SPIN, not {vartype:.40}")
    terms = ising_terms(entries, (-1, 1))
    return Problem(bits(entries.vertices, names, (-1, 1)), False, terms)


plugin = ProblemPlugin(
    "QUBO from a list of entries or a matrix: minimise sum(w * x[i] * x[j]).",
    build,
    (
        Parameter(
            "format",
            str,
            "The file's format, where neither its header nor its extension says.",
            choices=("qbsolv", "symmetric", "orlib", "coo", "matrix"),
        ),
        Parameter("instance", int, "Which of an OR-Library file's problems, from 1.", minimum=1),
    ),
    instance="required",
)
