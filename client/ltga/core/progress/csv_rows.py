"""Updates as the rows of a spreadsheet."""

import csv
from collections.abc import Iterable
from typing import Any, TextIO

from ltga.core.plain import plain_mapping
from ltga.core.progress.sink import TextSink, measures_of
from ltga.core.text import escaped
from ltga.core.update import Update

_FORMULA_SIGNS = ("=", "+", "-", "@")


class Csv(TextSink):
    """Rows begin with the first solution, whose named variables get a column each."""

    _best_values: dict[str, Any] | None = None  # None until the header is written

    def __call__(self, update: Update) -> None:
        if update.best_fitness is None:
            self.write("")  # an earlier run's rows must not pass for this one's
            return
        named = plain_mapping((update.best_values or {}) | dict.fromkeys(update.inactive or ()))
        own = {**measures_of(update), "notice": update.notice}
        if self._best_values is None:
            self._best_values = dict.fromkeys(self._begin(list(own), named))
        self._best_values |= named
        write_row(self, [*own.values(), *self._best_values.values()])

    def _begin(self, own: list[str], names: Iterable[str]) -> list[str]:
        """Gives the names in the order of their columns: an earlier header's, if it has them."""
        by_title = {_as_text(f"best_values.{name}"): name for name in names}
        earlier = next(csv.reader([self._kept_first_line]))
        if sorted(earlier) == sorted([*own, *by_title]):
            return [by_title[title] for title in earlier if title in by_title]
        write_row(self, [*own, *by_title])
        return list(by_title.values())


def write_row(file: TextIO | TextSink, cells: Iterable[Any]) -> None:
    write_rows(file, [cells])


def write_rows(file: TextIO | TextSink, rows: Iterable[Iterable[Any]]) -> None:
    """Text stays text, even where a spreadsheet would take it for a formula."""
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(
        [_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )


def _as_text(cell: str) -> str:
    text = escaped(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text
