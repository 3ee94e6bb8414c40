"""What a person sees of an experiment: its progress, and a table at its end."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from rich import progress
from rich.console import Console

from ltga.cli.terminal import say, show_table
from ltga.experiments.findings import Cell
from ltga.experiments.rows import Row
from ltga.experiments.tables import Record, summary

LINE_SECONDS = 10
_HEADER = [
    "problem",
    "largest size",
    "method",
    "solved",
    "population",
    "evaluations",
    "CPU seconds",
]


@contextlib.contextmanager
def trial_progress(total: int) -> Iterator[Callable[[Cell], None]]:
    console, done, said_at = Console(stderr=True), 0, time.monotonic()
    is_live = sys.stderr.isatty() and console.is_interactive
    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    latest = progress.TextColumn("{task.description}", markup=False)
    bar = progress.Progress(*columns, latest, console=console, transient=True)
    trials = bar.add_task("starting", total=total)

    def on_done(cell: Cell) -> None:
        nonlocal done, said_at
        done += 1
        place = f"{cell.method.label} on {cell.family.label}, size {cell.size}"
        bar.update(trials, completed=done, description=place)
        if not is_live and (time.monotonic() > said_at + LINE_SECONDS or done == total):
            said_at = time.monotonic()
            say(f"{done:,} of {total:,} trials done; the latest: {place}")

    try:
        with bar if is_live else contextlib.nullcontext():
            yield on_done
    except KeyboardInterrupt:
        say(f"stopped after {done:,} of {total:,} trials; run it again, or add --report-only")
        raise


def show_largest(rows: list[Row]) -> None:
    """Means at the largest size that each method reached."""
    by_size = sorted(summary(rows), key=lambda record: record["size"])
    largest = {(record["problem"], record["method"]): record for record in by_size}
    keys = dict.fromkeys((row.problem, row.method) for row in rows)
    if keys:
        show_table([_HEADER, *(_line(largest[key]) for key in keys)], "  ")


def _line(record: Record) -> list[str]:
    return [
        record["problem"],
        str(record["size"]),
        record["method"],
        f"{record['successes']}/{record['runs']}",
        f"{record['population']:,.0f}" if record["population"] else "-",
        f"{record['evaluations']:,.0f}",
        f"{record['cpu_seconds']:.3g}",
    ]
