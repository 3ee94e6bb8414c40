"""Seconds from starting `ltga` to its exit on a tiny run, with and without compiled kernels."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator

import click
from harness.markdown import figure, print_table
from harness.processes import LTGA

TINY = "solve spin-glass -p n=16 --seed 1 --max-evaluations 2000"
COMMANDS = ["--help", TINY, f"{TINY} --black-box", f"{TINY} --algorithm ltga --population 20"]


def seconds_of(command: str, cache: str) -> float:
    environment = os.environ | {"XDG_CACHE_HOME": cache, "NUMBA_CACHE_DIR": cache}
    began = time.perf_counter()
    subprocess.run([LTGA, *command.split()], env=environment, check=True, capture_output=True)
    return time.perf_counter() - began


def lines(repeats: int) -> Iterator[list[str]]:
    for command in COMMANDS:
        with tempfile.TemporaryDirectory() as cache:
            cold = seconds_of(command, cache)
            warm = statistics.median(seconds_of(command, cache) for _ in range(repeats))
        yield [f"`ltga {command}`", figure(cold), figure(warm)]


@click.command(help=__doc__)
@click.option("--repeats", default=5, show_default=True, help="Warm runs, for the median.")
def main(repeats: int) -> None:
    print_table("Start-up: seconds", ["command", "first ever", "warm"], lines(repeats))


if __name__ == "__main__":
    main()
