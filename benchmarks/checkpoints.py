"""What the evaluation log costs, and how soon a run resumes from it.

The objective is a dense quadratic function in Python, which the search never solves. "The log
alone" writes a run's own evaluations again as the run did, with no search and no function.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path

import click
import numpy as np
from harness.markdown import figure, print_table

from ltga.core.evaluator import Answer
from ltga.core.log.file import CheckpointFile
from ltga.core.log.log import Log, block_size
from ltga.core.trials.entry import Entry
from ltga.engine import Result, solve

FLUSH_EVERY = 500  # evaluations, which is about 5 ms of them


def log_alone(rows: list[bytes], path: Path | None) -> None:
    with CheckpointFile(path) if path else nullcontext() as file:
        log, block = Log(file), block_size(len(rows[0]))
        for id_, row in enumerate(rows):
            began = time.perf_counter()
            log.add(Entry(id_, row, Answer(0.5, duration=time.perf_counter() - began)))
            if id_ % FLUSH_EVERY == 0:
                log.flush()
            if id_ % block == 0:
                log.seal(before=id_)


def measure(
    folder: Path, variables: int, evaluations: int, clock: Callable[[], float]
) -> Iterator[list[str]]:
    weights = np.random.default_rng(0).normal(size=(variables, variables))
    file, results = folder / "run", []

    def run(budget: int, **how: object) -> Result:
        results.append(
            solve(
                lambda x: x @ weights @ x,
                variables=variables,
                seed=1,
                max_evaluations=budget,
                **how,
            )
        )
        return results[-1]

    def row(name: str, work: Callable[[], object]) -> list[str]:
        began = clock()
        work()
        seconds = clock() - began
        return [name, figure(seconds), figure(1e6 * seconds / evaluations)]

    run(min(evaluations, 50_000))  # loads the kernels
    yield row("a run", lambda: run(evaluations))
    yield row("a run with a checkpoint", lambda: run(evaluations, checkpoint=file))
    rows = [bytes(trial.solution) for trial in results[-1].trials]
    yield row("the log alone", lambda: log_alone(rows, None))
    yield row("the log alone, with a checkpoint", lambda: log_alone(rows, folder / "log"))
    yield row("`top(10)`", lambda: results[-1].top(10))
    yield row("resuming", lambda: run(evaluations + 1, checkpoint=file))
    yield row(
        "resuming with other lanes",
        lambda: run(evaluations + 2, checkpoint=file, parallelism=2),
    )


@click.command(help=__doc__)
@click.option("--variables", default=100)
@click.option("--evaluations", default=1_000_000)
@click.option("--cpu", is_flag=True, help="Count processor time, as on a busy machine.")
def main(variables: int, evaluations: int, cpu: bool) -> None:
    clock = time.process_time if cpu else time.perf_counter
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            f"The log of {evaluations:,} evaluations of {variables:,} bits",
            ["work", "seconds", "µs an evaluation"],
            measure(Path(folder), variables, evaluations, clock),
        )


if __name__ == "__main__":
    main()
