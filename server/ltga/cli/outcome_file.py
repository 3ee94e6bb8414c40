"""Reading what evaluations gave, from a spreadsheet's CSV or from JSON Lines."""

import contextlib
import csv
import io
import json
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from ltga.core.answers import told_answer
from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer
from ltga.core.text import json_line
from ltga.core.trials.sequence import Trial

_ANSWER_KEYS = ("fitness", "violation", "error", "extras")
_OWN_COLUMNS = ("id", "duration", *_ANSWER_KEYS)


class Outcomes(NamedTuple):
    told: dict[int, Answer]  # by the trial's id
    added: dict[int, tuple[Any, Answer]]  # by line: values or a solution, measured elsewhere


def read_outcomes(
    text: str,
    objectives: Sequence[str] = (),
    pending: Sequence[Trial] = (),
    *,
    ignore_ids: bool = False,
) -> Outcomes:
    """A row with neither a fitness nor an error is not measured yet, and is left out."""
    found, asked = Outcomes({}, {}), {trial.id: trial for trial in pending}
    is_json = text.lstrip().startswith("{")
    for line, row in _json_rows(text) if is_json else _csv_rows(text, objectives):
        given = {key: row[key] for key in _ANSWER_KEYS if row.get(key) not in (None, "", {})}
        if not given.keys() & {"fitness", "error"}:
            continue
        try:
            if _has_boolean([row.get("id"), given.get("fitness"), given.get("violation")]):
                raise SpecError("expected a number, not true or false")
            answer = told_answer(given, objectives)
            match None if ignore_ids else row.get("id"), row.get("values") or row.get("solution"):
                case int() | float() as trial, values if trial % 1 == 0:  # pandas writes 3 as 3.0
                    if values and trial in asked:
                        _check_unchanged(values, asked[int(trial)])
                    if repr(found.told.setdefault(int(trial), answer)) != repr(answer):
                        raise SpecError(f"trial {trial} has another outcome further up")
                case None, dict() | list() as candidate:
                    found.added[line] = candidate, answer
                case _:
                    raise SpecError("expected a trial's id, or else a candidate's values")
        except SpecError as error:
            raise SpecError(f"line {line}: {error}") from None
    return found


def _check_unchanged(values: Any, trial: Trial) -> None:
    """Or the outcome of what was really measured would be put down to what was asked."""
    given, asked = _by_name(values), _by_name(trial.values or trial.solution)
    for name, value in asked.items():
        if name in given and not _stands_for(cell := given[name], value):
            raise SpecError(
                f"{name} was asked as {value!r:.80}, and is {cell!r:.80} here; if that was "
                "measured, clear the row's id, and if a spreadsheet changed it, delete the column"
            )


def _by_name(candidate: Any) -> dict[str, Any]:
    if isinstance(candidate, list):
        return {f"x{at}": value for at, value in enumerate(candidate)}
    return {str(key): it for key, it in candidate.items()} if isinstance(candidate, dict) else {}


def _stands_for(cell: Any, asked: Any) -> bool:
    """A spreadsheet saves only the digits that it shows, and text as what it looks like."""
    if isinstance(asked, str) and cell != asked:
        with contextlib.suppress(ValueError):
            return float(asked.replace(",", ".")) == float(str(cell).replace(",", "."))
        asked = _value(_unescaped(asked), decimal_comma=False)
    if isinstance(asked, float) and type(cell) in (int, float) and abs(cell) <= sys.float_info.max:
        last_digit = Decimal(repr(cell)).as_tuple().exponent
        rounding = 0.501 * 10.0 ** int(last_digit)
        return math.isclose(cell, asked, rel_tol=1e-12, abs_tol=rounding)
    return json_line(cell) == json_line(asked) or bool(cell == asked)


def _has_boolean(given: Any) -> bool:
    if isinstance(given, dict | list):
        return any(map(_has_boolean, given.values() if isinstance(given, dict) else given))
    return isinstance(given, bool)


def _json_rows(text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            row = json.loads(line) if line.strip() else {}
        except (ValueError, RecursionError) as error:
            raise SpecError(f"line {number}: expected one JSON object a line: {error}") from None
        if not isinstance(row, dict):
            raise SpecError(f"line {number}: expected a JSON object, not {line:.80}")
        for key in sorted(row.keys() - {"values", "solution", *_OWN_COLUMNS}):
            raise SpecError(
                f"line {number}: {key!r:.80} is none of id, values, {', '.join(_ANSWER_KEYS)}"
            )
        yield number, row


def _csv_rows(text: str, objectives: Sequence[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    heading = text.lstrip("\r\n").splitlines()[0] if text.strip() else ""
    by_column = {f"fitness.{name}": name for name in objectives}
    for column in by_column or ["fitness"]:
        name = re.escape(column).replace('"', '"+')
        found = re.search(rf'(?:^|([,;\t]))[" ]*{name}[" ]*(?:([,;\t])|$)', heading, re.IGNORECASE)
        if not found:
            raise SpecError(f"its first line must name the columns, with {column} among them")
    assert found
    separator = found[1] or found[2] or ","
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        names = _names(next(filter(None, reader)), by_column)
        for cells in reader:
            if any(cells[len(names) :]):
                raise ValueError(f"it has {len(cells)} cells under {len(names)} names")
            given = {name: _unescaped(cell) for name, cell in zip(names, cells, strict=False)}
            # Where the decimal mark is a comma, spreadsheets separate with semicolons.
            yield reader.line_num, _nested(given, by_column, decimal_comma=separator == ";")
    except (csv.Error, ValueError) as error:
        raise SpecError(f"line {reader.line_num}: {error}") from None


def _names(heading: list[str], fitness_columns: Iterable[str]) -> list[str]:
    """Our own columns may be in capitals, unless that is how a variable differs from one."""
    names = list(map(_unescaped, heading))
    own = {name.lower(): name for name in {*_OWN_COLUMNS, *fitness_columns} - {"duration", *names}}
    names = [own.get(name.lower(), name) for name in names]
    if len({*names, ""}) <= len(names) - names.count(""):
        raise ValueError("two columns have the same name")
    return names


def _nested(
    cells: dict[str, str], objectives: dict[str, str], *, decimal_comma: bool
) -> dict[str, Any]:
    """The reverse of `Trial.row`. `objectives` has their names by their columns."""
    row: dict[str, Any] = {}
    for name, cell in cells.items():
        if not cell:
            continue
        value = cell if name == "error" else _value(cell, decimal_comma)
        if name in objectives:
            row.setdefault("fitness", {})[objectives[name]] = value
        elif name in _OWN_COLUMNS and not (objectives and name == "fitness"):
            row[name] = value
        elif name.startswith("extras."):
            row.setdefault("extras", {})[name.removeprefix("extras.")] = value
        else:
            row.setdefault("values", {})[name.removeprefix("values.")] = value
    return row


def _unescaped(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking text for a formula."""
    return re.sub(r"^'(?=\s*[-=+@])", "", cell.strip())


def _value(cell: str, decimal_comma: bool) -> Any:
    if decimal_comma and re.fullmatch(r"[-+]?\d+,\d+([eE][-+]?\d+)?", cell):
        return float(cell.replace(",", "."))
    try:
        return json.loads(cell.lower() if cell.lower() in ("true", "false") else cell)
    except (ValueError, RecursionError):
        return cell
