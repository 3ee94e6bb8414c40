"""Bare pairs or triples: an edge to a row, between vertices that are numbered or named."""

import re
from array import array
from collections import defaultdict
from itertools import chain, count

import numpy as np

from ltga.engine import Instance, SpecError
from ltga.plugins.problems.cells import is_number, read_cells
from ltga.plugins.problems.edge_list import Edges, Rows, first_row, read_numbers
from ltga.plugins.problems.words import check_names, unexpected

_END = re.compile(r"(source|target|src|dst|from|to|[uvij]|row|col|column|node|vertex)[ _]?[12ab]?")
_WEIGHT = re.compile(r"weights?|w|value|bias")


def read_pairs(
    file: Instance, heading: bool | None, *, weighted: bool = False
) -> tuple[Edges, list[str]]:
    """Numbered vertices are put in order, and named ones come as the file first has them."""
    rows = read_cells(file)
    line, first = first_row(rows, "an edge")
    if _has_heading(line, first, file) if heading is None else heading:
        columns = _columns(line, first)
    elif len(first) in (2, 3):
        columns, rows = list(range(len(first))), chain([(line, first)], rows)
    else:
        raise unexpected(line, "two vertices and perhaps a weight, or -p format=matrix", first)
    if weighted and len(columns) < 3:
        raise unexpected(line, "two variables and a weight", first)
    positions: dict[str, int] = defaultdict(count().__next__)
    ends = array("i")

    def weights() -> Rows:
        for line, cells in rows:
            if not max(columns) < len(cells) <= len(first) or "" in (cells[c] for c in columns):
                raise unexpected(line, f"{len(first)} cells, as in the first row", cells)
            ends.extend((positions[cells[columns[0]]], positions[cells[columns[1]]]))
            yield line, [cells[columns[2]] if columns[2:] else "1"]

    table, lines = read_numbers(weights(), 1, "a weight")
    if not ends:
        raise SpecError(f"line {line}: no edge follows the heading")
    names, places = _in_order(check_names(list(positions)))
    pairs = np.asarray(places, np.int32)[ends].reshape(-1, 2)
    return Edges(len(names), pairs, table[:, 0], lines), names


def _has_heading(line: int, first: list[str], file: Instance) -> bool:
    if all(map(is_number, first)) or (len(first) == 3 and is_number(first[2])):
        return False
    if not first[0] or len(first) > 3 or (len(first) == 3 and _WEIGHT.fullmatch(first[2].lower())):
        return True
    others = {cell for number, cells in read_cells(file) if number > line for cell in cells}
    if len(first) < 2 or others.intersection(first[:2]) or any(map(is_number, first)):
        return False
    is_usual = all(_END.fullmatch(cell.lower()) for cell in first)
    if len(first) == 3 or is_usual or all(map(is_number, others)):
        return True
    raise SpecError(
        f"line {line}: {' '.join(first)!r:.60} may be a heading or an edge; "
        "give -p heading=true or -p heading=false"
    )


def _columns(line: int, heading: list[str]) -> list[int]:
    """Where the two ends are, and then the weight if there is one."""
    ends, weights = (
        [column for column, title in enumerate(heading) if pattern.fullmatch(title.lower())]
        for pattern in (_END, _WEIGHT)
    )
    titled = [column for column, title in enumerate(heading) if title]  # not pandas's index
    if len(ends) != 2 and len(titled) == len(heading) <= 3:
        ends = [column for column in titled if column not in weights][:2]
    weights = weights or [column for column in titled if column not in ends]
    if len(ends) != 2 or len(weights) > 1:
        raise unexpected(line, "the titles source, target and weight, or -p format=", heading)
    return ends + weights


def _in_order(names: list[str]) -> tuple[list[str], list[int]]:
    """The vertices' names, and the position of each of `names` among them."""
    if not all(is_number(name) and float(name).is_integer() for name in names):
        return names, list(range(len(names)))
    # numpy.savetxt writes 7 as 7.000e+00.
    spelled = [name if name.isdecimal() else str(int(float(name))) for name in names]
    positions = {name: place for place, name in enumerate(sorted(dict.fromkeys(spelled), key=int))}
    return list(positions), [positions[name] for name in spelled]
