"""DIMACS CNF, WCNF with a `p wcnf` header, and the WCNF of 2022, which has no header."""

import math
import re
from array import array
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.engine import MAX_EXACT_INTEGER, MAX_VARIABLES, Instance, LimitError, SpecError, Variables
from ltga.plugins.problems.edge_list import Rows, first_row
from ltga.plugins.problems.words import check_count, check_size, read_counts, unexpected

HARD = math.inf

_HEADER = "the header 'p cnf VARIABLES CLAUSES' or 'p wcnf VARIABLES CLAUSES [TOP]'"


class Clauses(NamedTuple):
    literals: NDArray[np.int64]
    starts: NDArray[np.int64]  # of each clause in `literals`, and then their end
    weights: NDArray[np.float64]
    lines: NDArray[np.int64]


def read_dimacs(file: Instance) -> tuple[Variables, Clauses]:
    rows = file.rows(comments="c")
    line, header = first_row(rows, "a header or a clause")
    if header[0] != "p":
        return _read_headless(chain([(line, header)], rows), file)
    if (*header[1:2], len(header)) not in {("cnf", 4), ("wcnf", 4), ("wcnf", 5)}:
        raise unexpected(line, _HEADER, header)
    count, declared = read_counts(line, header[:4], _HEADER, skip=2)
    top = _number(header[4]) if header[4:] else HARD
    if not top > 0:
        raise unexpected(line, _HEADER, header)
    check_size(line, count)
    weighted = header[1] == "wcnf"
    clauses = _read_clauses(rows, weighted=weighted, top=top, last=0 if weighted else declared)
    check_count("clauses", declared, clauses.lines, line)
    _check_literals(clauses, count, "the header declares")
    return Variables.parse(count), clauses


def _read_headless(rows: Rows, file: Instance) -> tuple[Variables, Clauses]:
    clauses = _read_clauses(_whole_clauses(rows), weighted=True, top=HARD)
    if not len(clauses.literals):
        raise SpecError("the file has no header and no literals")
    # A CNF file that lost its header could pass, with its first literals taken for weights.
    if file.name.lower().endswith(".cnf") and HARD not in clauses.weights:
        raise SpecError(f"line {clauses.lines[0]}: expected {_HEADER} before the first clause")
    _check_literals(clauses, MAX_VARIABLES, "the limit is")
    # The MaxSAT Evaluations' files count their clauses in a comment: the one sign of truncation.
    counted = re.search(rb'^c +"ncls": *(\d{1,18}),', file.data[:4096], re.MULTILINE)
    if counted and len(clauses.lines) < int(counted[1]):
        check_count("clauses", int(counted[1]), clauses.lines, 1)
    return Variables.parse(int(np.abs(clauses.literals).max())), clauses


def _whole_clauses(rows: Rows) -> Rows:
    """With no count to check, a lost 0 would turn the next line's weight into a literal."""
    for line, words in rows:
        if words[-1] != "0" or len(words) == 1:
            raise unexpected(line, "a header, or a weight or h, literals and a closing 0", words)
        yield line, words


def _read_clauses(rows: Rows, *, weighted: bool, top: float, last: int = 0) -> Clauses:
    """A clause ends at its 0, wherever the lines end. Clause number `last` may go without."""
    literals, starts, weights, lines = array("q"), array("q", [0]), array("d"), array("q")
    unfinished = False
    for line, words in rows:
        if words[0][0] == "%":
            _check_trailer(chain([(line, words[1:])], rows))
            break
        position, count = 0, len(words)
        words.append("0")  # so that the search for a clause's end always finds one
        while position < count:
            if not unfinished:
                lines.append(line)
                weights.append(_weight(line, words[position], top) if weighted else 1.0)
                position += weighted
            end = words.index("0", position)
            try:
                literals.extend(map(int, words[position:end]))
            except (ValueError, OverflowError):
                raise unexpected(line, "integer literals", words[position:end]) from None
            unfinished, position = end == count, end + 1
            if not unfinished:
                starts.append(len(literals))
    if unfinished:
        if len(lines) != last:
            raise SpecError(f"line {lines[-1]}: the last clause has no 0; is the file truncated?")
        starts.append(len(literals))
    return Clauses(np.asarray(literals), np.asarray(starts), np.asarray(weights), np.asarray(lines))


def _number(word: str) -> float:
    try:
        # As an integer, since a double cannot tell a 64-bit top from the weights just below it.
        return int(word) if word.isdecimal() else float(word)
    except ValueError:
        return math.nan


def _weight(line: int, word: str, top: float) -> float:
    if word == "h":
        return HARD
    weight = _number(word)
    if not 0 <= weight < math.inf:
        raise unexpected(line, "a clause's weight or h (plain CNF needs 'p cnf' first)", [word])
    if weight >= top:
        return HARD
    if weight > MAX_EXACT_INTEGER:
        raise LimitError(
            f"line {line}: the weight {word:.40} is too large to add exactly; soft weights may "
            f"sum to 2^53 - 1 = {MAX_EXACT_INTEGER:,}"
        )
    return weight


def _check_trailer(rows: Rows) -> None:
    for line, words in rows:
        if words not in ([], ["0"]):
            raise unexpected(line, "nothing but 0 after the % that ends the clauses", words)


def _check_literals(clauses: Clauses, count: int, authority: str) -> None:
    literals = clauses.literals
    for wrong in np.flatnonzero((literals == 0) | (literals > count) | (literals < -count))[:1]:
        line = clauses.lines[np.searchsorted(clauses.starts, wrong, "right") - 1]
        raise SpecError(
            f"line {line}: the clause has the literal {literals[wrong]}, but {authority} "
            f"{count:,} variables, numbered from 1"
        )
