"""How a run grows with the problem, and what a second thread gains.

\b
sizes    seconds and memory to within 0.1% of an NK landscape's optimum, each size in a new process
large    a spin glass, which no elimination solves: the same passes over more and more variables
threads  the same search on one thread and on two
"""

import statistics
from collections.abc import Iterator
from functools import partial

import click
from harness.markdown import figure, print_table
from harness.processes import in_new_process, peak_mebibytes

from ltga.engine import load_problem, solve

SHORTFALL = 0.001
PASSES = 1000
THREADED = {
    "spin glass, 10,000": ("spin-glass", 10_000, {"max_evaluations": 30_000}),
    "spin glass, 10,000, `mixing_only`": (
        "spin-glass",
        10_000,
        {"max_evaluations": 4_000, "mixing_only": True},
    ),
    "NK, 1,000, black box, `mixing_only`": (
        "nk",
        1_000,
        {"max_evaluations": 600_000, "black_box": True, "mixing_only": True},
    ),
    "NK, 1,000, black box, `ltga`": (
        "nk",
        1_000,
        {"max_evaluations": 600_000, "black_box": True, "algorithm": "ltga"},
    ),
}


def measure(plugin: str, size: int, seed: int, settings: dict) -> tuple[float, float, str, float]:
    """Seconds, fitness, stop reason, and the process's peak MiB."""
    result = solve(load_problem(plugin, n=size, instance=seed), seed=seed, **settings)
    return result.seconds, result.best_fitness, result.stop_reason, peak_mebibytes()


apart = partial(in_new_process, measure)


def size_line(size: int, seeds: range, settings: dict) -> list[str]:
    runs = []
    for seed in seeds:
        _, optimum, reason, _ = apart("nk", size, seed, {"max_seconds": 600})
        if reason != "exhausted":
            raise click.ClickException(f"no optimum was proved at {size:,} variables")
        goal = {"target": optimum * (1 - SHORTFALL), "max_seconds": 600}
        runs.append(apart("nk", size, seed, settings | goal))
    seconds, _, reasons, peaks = zip(*runs, strict=True)
    medians = (figure(statistics.median(column)) for column in (seconds, peaks))
    return [f"{size:,}", *medians, str(sum(reason != "target" for reason in reasons))]


def large_lines() -> Iterator[list[str]]:
    for size in (10_000, 99_856, 1_000_000):
        seconds, energy, _, peak = apart("spin-glass", size, 1000, {"max_evaluations": PASSES})
        yield [f"{size:,}", figure(seconds), figure(peak), f"{energy / size:.4f}"]


def thread_lines(seeds: range) -> Iterator[list[str]]:
    for name, (plugin, size, settings) in THREADED.items():
        pairs = [
            [
                measure(plugin, size, seed, settings | {"threads": n, "parallelism": 8})
                for n in (1, 2)
            ]
            for seed in seeds
        ]
        if any(one[1] != two[1] for one, two in pairs):
            raise click.ClickException(f"{name}: the results differ")
        one, two = (statistics.median(pair[n][0] for pair in pairs) for n in (0, 1))
        yield [name, figure(one), figure(two), figure(one / two)]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("tables", nargs=-1, required=True, type=click.Choice(["sizes", "large", "threads"]))
@click.option("--size", "sizes", multiple=True, default=[10_000, 100_000, 1_000_000])
@click.option("--mixing-only", is_flag=True, help="For sizes: the pyramid alone.")
@click.option("--seeds", default=3)
def main(tables: tuple[str, ...], sizes: list[int], mixing_only: bool, seeds: int) -> None:
    numbers = range(1000, 1000 + seeds)
    if "sizes" in tables:
        lines = (size_line(size, numbers, {"mixing_only": mixing_only}) for size in sizes)
        print_table("NK to within 0.1%", ["variables", "seconds", "MiB", "misses"], lines)
    if "large" in tables:
        header = ["variables", "seconds", "MiB", "energy a spin"]
        print_table(f"Spin glass, {PASSES:,} evaluations", header, large_lines())
    if "threads" in tables:
        header = ["search", "1 thread", "2 threads", "times faster"]
        print_table("Seconds at parallelism 8", header, thread_lines(numbers))


if __name__ == "__main__":
    main()
