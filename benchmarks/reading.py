"""Seconds and memory to read a large file and set up its search, at two sizes.

Each figure is from a new process with its kernels already compiled. Setting up is a run of one
evaluation. Memory is the process's peak, the interpreter and numba included.
"""

import tempfile
import time
from pathlib import Path

import click
import numpy as np
from harness.markdown import figure, print_table
from harness.processes import in_new_process, peak_mebibytes

from ltga.engine import load_problem, solve

TERMS_PER_VARIABLE = 5
ROWS_AT_ONCE = 100_000

# A name, then its plugin, its header, a term, and what ends the file.
FORMATS = {
    "edge list": ("maxcut", "{n} {m}", "{i} {j} {w}", ""),
    "spin glass": ("spin-glass", "{n} {m}", "{i} {j} {w}", ""),
    "QUBO": ("qubo", "p qubo 0 {past} 0 {m}", "{i} {j} -{w}", ""),
    "CNF": ("maxsat", "p cnf {n} {m}", "{i} -{j} {k} 0", ""),
    "WCNF": ("maxsat", "h 1 2 0", "{w} {i} -{j} {k} 0", ""),
    "tables": (
        "tables",
        '{{"variables": {past}, "terms": [',
        '{{"variables": [{i}, {j}], "table": [0.{w}, {w}.5, 0.{k}, 1.25]}},',
        '{"variables": [], "table": [0]}]}',
    ),
}


def write_file(path: Path, name: str, count: int) -> None:
    _, header, term, end = FORMATS[name]
    n, random = count // TERMS_PER_VARIABLE, np.random.default_rng(0)
    with path.open("w") as file:
        print(header.format(n=n, m=count, past=n + 1), file=file)
        for done in range(0, count, ROWS_AT_ONCE):
            size = min(ROWS_AT_ONCE, count - done)
            steps = random.integers(1, n // 2, (2, size))
            members = np.cumsum([random.integers(n, size=size), *steps], axis=0) % n + 1
            rows = zip(*members.tolist(), random.integers(1, 100, size).tolist(), strict=True)
            file.writelines(term.format(i=i, j=j, k=k, w=w) + "\n" for i, j, k, w in rows)
        print(end, file=file)


def measure(plugin: str, path: Path) -> tuple[float, float, float]:
    solve(load_problem("spin-glass"), max_evaluations=1)
    began = time.perf_counter()
    problem = load_problem(plugin, path)
    read = time.perf_counter()
    solve(problem, seed=1, max_evaluations=1)
    return read - began, time.perf_counter() - read, peak_mebibytes()


@click.command(help=__doc__)
@click.option("--terms", "counts", multiple=True, default=[1_000_000, 10_000_000], type=int)
@click.option("--format", "names", multiple=True, default=list(FORMATS), type=click.Choice(FORMATS))
def main(counts: list[int], names: list[str]) -> None:
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "instance")
        for name in names:
            for count in counts:
                write_file(path, name, count)
                figures = in_new_process(measure, FORMATS[name][0], path)
                size = path.stat().st_size / 2**20
                lines.append([name, f"{count:,}", *map(figure, (size, *figures))])
    columns = ["format", "terms", "file, MiB", "reading, s", "setting up, s", "peak, MiB"]
    print_table("Reading large files", columns, lines)


if __name__ == "__main__":
    main()
