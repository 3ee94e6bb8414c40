"""Updates as the rows of a spreadsheet."""

import csv
from collections.abc import Iterable, Mapping

from ltga.core.parameter import Scalar
from ltga.core.progress.sink import MEASURES, TextSink
from ltga.core.progress.text import escaped
from ltga.core.update import Update

_COLUMNS = (*MEASURES, "notice")
_FORMULA_SIGNS = ("=", "+", "-", "@")


class Csv(TextSink):
    """Rows begin with the first solution, whose named variables get a column each."""

    _best_values: Mapping[str, Scalar] | None = None  # None until the header is written

    def __call__(self, update: Update) -> None:
        if self._best_values is None:
            if update.best_fitness is None:
                return
            self._write_header(update.best_values or {})
        assert self._best_values is not None
        best = self._best_values = {**self._best_values, **(update.best_values or {})}
        self._write([*(getattr(update, column) for column in _COLUMNS), *best.values()])

    def close(self) -> None:
        try:
            if self._best_values is None:
                self._write_header({})
        finally:
            super().close()

    def _write_header(self, values: Mapping[str, Scalar]) -> None:
        self._best_values = values
        self._write([*_COLUMNS, *(f"best_values.{name}" for name in values)])

    def _write(self, cells: Iterable[Scalar | None]) -> None:
        # Quoted text stays in one cell even where a spreadsheet splits at semicolons.
        writer = csv.writer(self.stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in cells)
        self.stream.flush()


def _as_text(cell: str) -> str:
    text = escaped(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text
