from __future__ import annotations

import contextlib
import math
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ltga.cli.extras import needing_experiments
from ltga.cli.terminal import say, show, show_table
from ltga.core.errors import SpecError
from ltga.core.limits import MAX_THREADS

if TYPE_CHECKING:
    from ltga.experiments.findings import Cell
    from ltga.experiments.rows import Row

LINE_SECONDS = 10


@click.command()
@click.argument("sources", metavar="[EXPERIMENT]...", nargs=-1)
@click.option("--scale", default="quick", metavar="quick|medium|full", help="Default: quick.")
@click.option("--out", default="experiments", metavar="FOLDER", help="Default: experiments.")
@click.option("--workers", type=click.IntRange(1, MAX_THREADS), help="Default: one for each core.")
@click.option("--dask", metavar="ADDRESS", help="Work on this Dask scheduler's cluster.")
@click.option("--report-only", is_flag=True, help="Run nothing; report what is finished.")
@needing_experiments
def experiment(
    sources: tuple[str, ...],
    scale: str,
    out: str,
    workers: int | None,
    dask: str | None,
    report_only: bool,
) -> None:
    """Compare algorithms and metrics, or reproduce the papers.

    An EXPERIMENT is a .toml file, a shipped one's name, or `all` of those. With none, they are
    listed. After an interruption, the same command goes on where it stopped.
    """
    from ltga.experiments.design import read_designs, shipped
    from ltga.experiments.findings import Findings, cells_of, check
    from ltga.experiments.report import write_report
    from ltga.experiments.schedule import complete
    from ltga.experiments.store import Store
    from ltga.experiments.workers import dask_workers, local_workers

    if dask is not None and workers is not None:
        raise SpecError("--workers is for this machine, so it cannot go with --dask")
    designs = read_designs(sources or list(shipped()), scale)
    if not sources:
        show_table([(name, design.title) for name, design in designs.items()])
        return
    for design in designs.values():
        check(design)
    Path(out).mkdir(parents=True, exist_ok=True)
    with contextlib.closing(Store(Path(out, "answers.sqlite"))) as store:
        if not report_only:
            total = sum(1 for design in designs.values() for _ in cells_of(design))
            crew = local_workers(workers) if dask is None else dask_workers(dask)
            with crew as started, _progress(total) as on_done:
                complete(list(designs.values()), store, started, on_done)
        for name, design in designs.items():
            folder = Path(out, f"{name}-{scale}")
            rows = write_report(design, Findings(store), folder)
            show(f"{design.title}: {len(rows):,} runs, in {folder}")
            _show_largest(rows)


@contextlib.contextmanager
def _progress(total: int) -> Iterator[Callable[[Cell], None]]:
    from rich import progress
    from rich.console import Console

    console, done, said_at = Console(stderr=True), 0, -math.inf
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


def _show_largest(rows: list[Row]) -> None:
    """Means at the largest size that each method reached."""
    from ltga.experiments.tables import summary

    by_size = sorted(summary(rows), key=lambda record: record["size"])
    largest = {(record["problem"], record["method"]): record for record in by_size}
    table = [["problem", "size", "method", "solved", "population", "evaluations", "CPU seconds"]]
    for key in dict.fromkeys((row.problem, row.method) for row in rows):
        line = "{problem}|{size}|{method}|{successes}/{runs}|{population:,.0f}|{evaluations:,.0f}"
        table.append(
            [*line.format(**largest[key]).split("|"), f"{largest[key]['cpu_seconds']:.3g}"]
        )
    if rows:
        show_table(table, "  ")
