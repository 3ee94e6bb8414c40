import contextlib
import signal
from pathlib import Path

import click

from ltga.cli.signals import on_termination
from ltga.cli.terminal import show, show_table
from ltga.core.errors import SpecError
from ltga.core.extras import require
from ltga.core.limits import MAX_THREADS


@click.command()
@click.argument("sources", metavar="[EXPERIMENT]...", nargs=-1)
@click.option("--scale", default="quick", metavar="quick|medium|full", help="Default: quick.")
@click.option("--out", default="experiments", metavar="FOLDER", help="Default: experiments.")
@click.option("--workers", type=click.IntRange(1, MAX_THREADS), help="Default: one for each core.")
@click.option("--dask", metavar="ADDRESS", help="Work on this Dask scheduler's cluster.")
@click.option("--report-only", is_flag=True, help="Run nothing; report what is finished.")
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
    require("ltga experiment", "matplotlib", "scipy")
    from ltga.cli.experiment_display import show_largest, trial_progress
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
    on_termination(signal.default_int_handler)
    Path(out).mkdir(parents=True, exist_ok=True)
    with contextlib.closing(Store(Path(out, "answers.sqlite"))) as store:
        if not report_only:
            total = sum(1 for design in designs.values() for _ in cells_of(design))
            pool = local_workers(workers) if dask is None else dask_workers(dask)
            with pool as started, trial_progress(total) as on_done:
                complete(list(designs.values()), store, started, on_done)
        for name, design in designs.items():
            folder = Path(out, f"{name}-{scale}")
            rows = write_report(design, Findings(store), folder)
            show(f"{design.title}: {len(rows):,} runs, in {folder}")
            show_largest(rows)
