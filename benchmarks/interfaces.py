"""Microseconds an evaluation, by the wall clock: every interface, algorithm, metric and alphabet.

Each row differs from the first in one way. The problem is a black box of random three-variable
tables, small or large, and each run makes the same number of evaluations.
"""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import click
import numpy as np
from harness.markdown import figure, print_table
from harness.processes import LTGA
from harness.server import warm_server

from ltga.client import Client
from ltga.engine import Problem, Variables, solve, uniform_terms, write_tables

SIZES = (100, 2000)
EVALUATIONS = 100_000
LIMITS = {"seed": 1000, "max_evaluations": EVALUATIONS, "max_seconds": 20}
Way = Callable[[int], int]  # from the number of variables to the evaluations made


@cache
def parts(size: int, alphabet: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rng = np.random.default_rng(size)
    members = np.array([rng.choice(size, 3, replace=False) for _ in range(size)])
    return members, alphabet ** np.arange(2, -1, -1), rng.random((size, alphabet**3))


@cache
def problem(size: int, alphabet: int = 2) -> Problem:
    return Problem(Variables.parse([alphabet] * size), terms=uniform_terms(*parts(size, alphabet)))


def function(size: int) -> Callable[[np.ndarray], np.ndarray]:
    members, strides, tables = parts(size, 2)
    rows = np.arange(size)
    return lambda x: tables[rows, x[..., members] @ strides].sum(-1)


def embedded(size: int, alphabet: int = 2, **settings: object) -> int:
    return solve(problem(size, alphabet), **{"black_box": True, **LIMITS, **settings}).evaluations


def by_command(folder: str, size: int) -> int:
    file = Path(folder, f"{size}.json")
    file.write_bytes(write_tables(problem(size)))
    options = [f"--{name.replace('_', '-')}={value}" for name, value in LIMITS.items()]
    command = [LTGA, "solve", "tables", file, "--black-box", "--json", *options]
    answer = subprocess.run(command, check=True, capture_output=True).stdout
    return json.loads(answer)["evaluations"]


def of_function(call: Callable, size: int, **how: object) -> int:
    return call(function(size), variables=size, **LIMITS, **how).evaluations


def function_alone(size: int) -> int:
    evaluate, solution = function(size), np.zeros(size, np.int64)
    return len([evaluate(solution) for _ in range(EVALUATIONS // 20)])


def by_metric(metric: str, size: int) -> int:
    """Unclimbed and small, so that many trees are built."""
    groups = parts(size, 2)[0].tolist()
    how = {"algorithm": "ltga", "population": 16, "local_search": False, "interactions": groups}
    return embedded(size, metric=metric, **how)


def ways(client: Client, folder: str, executor: ThreadPoolExecutor) -> Iterator[tuple[str, Way]]:
    yield "Python, compiled", embedded
    yield "command line, with start-up", partial(by_command, folder)
    yield "gRPC", lambda size: client.solve(problem(size), black_box=True, **LIMITS).evaluations
    yield "the NumPy function alone", function_alone
    yield "Python function", partial(of_function, solve)
    yield "Python batch function", partial(of_function, solve, batch=True)
    yield (
        "batch function on an executor",
        partial(of_function, solve, batch=True, executor=executor),
    )
    yield "remote batch function", partial(of_function, client.solve, batch=True)
    yield "`mixing_only`", partial(embedded, mixing_only=True)
    for algorithm in ("ltga", "gom", "ils"):
        yield f"algorithm `{algorithm}`", partial(embedded, algorithm=algorithm)
    for metric in ("pairwise", "mutual-information", "structure", "exact"):
        yield f"`ltga` of 16, metric `{metric}`", partial(by_metric, metric)
    for alphabet in (4, 16):
        yield f"alphabets of {alphabet}", partial(embedded, alphabet=alphabet)
        yield (
            f"alphabets of {alphabet}, `gom`",
            partial(embedded, alphabet=alphabet, algorithm="gom"),
        )


def microseconds(way: Way, size: int) -> str:
    began = time.perf_counter()
    evaluations = way(size)
    return figure(1e6 * (time.perf_counter() - began) / evaluations)


def line(name: str, way: Way) -> list[str]:
    way(SIZES[0] // 2)  # so that no measured run loads a kernel
    return [name, *(microseconds(way, size) for size in SIZES)]


@click.command(help=__doc__)
def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        warm_server() as server,
        ThreadPoolExecutor(1) as executor,
    ):
        lines = (line(*way) for way in ways(server.client(), folder, executor))
        header = ["", *(f"{size:,} variables" for size in SIZES)]
        print_table("Microseconds an evaluation", header, lines)


if __name__ == "__main__":
    main()
