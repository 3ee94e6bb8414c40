"""Tables as spreadsheets and scripts save them: a row to a line, with or without a heading."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import PurePath

from ltga.engine import Instance, SpecError
from ltga.plugins.problems.edge_list import Rows

# In a row of cells, a # or % that runs on into a word begins a name. Excel may add "sep=;".
_COMMENT = re.compile(r'\s*"?[#%]+(\s|[^,;\t]*$)|sep=.$')
_DECIMAL_COMMA = re.compile(rb"\b0,\d|\d,(\d\d?|\d{4,})(?!\d)")  # that cannot mark thousands
_NUMERAL = re.compile(r"[-+]?[\d.,]+([eE][-+]?\d+)?")
_SWAP = str.maketrans(",.", ".,")


def extension(file: Instance) -> str:
    return PurePath(file.name).suffix.lower()


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True


def is_spreadsheet(file: Instance) -> bool:
    return extension(file) in (".csv", ".tsv") and bool(_delimiter(file))


def read_cells(file: Instance) -> Rows:
    delimiter = _delimiter(file)
    return _delimited(file, delimiter) if delimiter else file.rows(comments="%")


def small_square(file: Instance) -> list[list[float]]:
    """The numbers, if they are 2 by 2 or 3 by 3: a matrix, or just as well a list of entries."""
    rows = [cells for _, cells in islice(read_cells(file), 5)]
    if rows and (not all(map(is_number, rows[0])) or rows[:-3] == [["0", "1", "2"]]):
        del rows[0]
    is_square = len(rows) in (2, 3) and all(len(cells) == len(rows) for cells in rows)
    if is_square and all(map(is_number, chain(*rows))):
        return [list(map(float, cells)) for cells in rows]
    return []


def _delimiter(file: Instance) -> str:
    """A tab, semicolon or comma if the first row has one. Otherwise spaces part the cells."""
    unquoted = re.sub(r'"[^"]*"', "_", next(filter(str.strip, _lines(file)), ""))
    return next((mark for mark in "\t;," if mark in unquoted.partition(" #")[0].rstrip()), "")


def _lines(file: Instance) -> Iterator[str]:
    for line in io.TextIOWrapper(io.BytesIO(file.data), "utf-8-sig", errors="replace"):
        yield "\n" if _COMMENT.match(line) else line


def _delimited(file: Instance, delimiter: str) -> Rows:
    reader = csv.reader(_lines(file), delimiter=delimiter, skipinitialspace=True, strict=True)
    has_commas = delimiter == ";" and _DECIMAL_COMMA.search(file.data)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if has_commas:
                cells = [c.translate(_SWAP) if _NUMERAL.fullmatch(c) else c for c in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield reader.line_num, cells
    except csv.Error as error:
        raise SpecError(f"line {reader.line_num}: {error}") from None
