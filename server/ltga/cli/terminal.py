"""All that the command prints passes here, so that users' text cannot drive a terminal."""

import sys
from collections.abc import Callable, Sequence

from ltga.core.text import escaped


def say(line: str) -> None:
    """For a person: on stderr."""
    print(escaped(line), file=sys.stderr, flush=True)


def show(line: str) -> None:
    """The command's answer: on stdout."""
    print(escaped(line), flush=True)


def show_table(
    rows: Sequence[Sequence[str]], indent: str = "", write: Callable[[str], None] = show
) -> None:
    """Never wrapped or cut, so that each row can be copied or piped."""
    cells = [[escaped(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        write(indent + "  ".join(map(str.ljust, row, widths)).rstrip())


def fitness_text(fitness: float | tuple[float, ...] | None) -> str:
    if isinstance(fitness, tuple):
        return f"({', '.join(f'{value:.6g}' for value in fitness)})"
    return "-" if fitness is None else f"{fitness:.12g}"
