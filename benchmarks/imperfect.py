"""Sums of small terms whose answers are rounded, bent or noisy, as Python functions.

A row is a kind (trap, trap7, nk, glass) and a size. Each seed has its own shuffled and shifted
instance. The noise is 5% of the standard deviation of random solutions.
"""

import time
from collections.abc import Callable

import click
import numpy as np
from harness.markdown import figure, print_table
from harness.sums import FLAWS, evaluations_to_optimum, sum_named

from ltga.engine import solve

ROWS = ["trap-100", "nk-60", "glass-100", "trap-400", "nk-240", "glass-400"]


@click.group(help=__doc__, context_settings={"show_default": True})
def main() -> None:
    pass


@main.command()
@click.option("--row", "rows", multiple=True, default=ROWS)
@click.option("--flaw", "flaws", multiple=True, type=click.Choice(list(FLAWS)), default=list(FLAWS))
@click.option("--seeds", default=11)
@click.option("--first-seed", default=1000)
@click.option("--parallelism", default=1)
@click.option("--limit", default=1000, help="Evaluations for each variable.")
def counts(rows, flaws, seeds, first_seed, parallelism, limit) -> None:
    """Evaluations until the true optimum is first evaluated."""

    def line(row: str) -> list[str]:
        sums = {seed: sum_named(row, seed) for seed in range(first_seed, first_seed + seeds)}
        runs = [
            [
                evaluations_to_optimum(one, flaw, seed, limit * one.size, parallelism=parallelism)
                for seed, one in sums.items()
            ]
            for flaw in flaws
        ]
        return [row, *map(figure, np.median(runs, axis=1)), figure(np.max(runs))]

    print_table(f"Medians of {seeds} seeds", ["problem", *flaws, "worst run"], map(line, rows))


def functions(size: int) -> dict[str, Callable[[np.ndarray], float]]:
    """From what the regression learns to what it cannot."""
    rng = np.random.default_rng(0)
    nk, weights = sum_named(f"nk-{size}", 0), rng.normal(size=size)
    cheap = {
        "NK, exact": nk,
        "NK, noisy": lambda bits: nk(bits) + rng.normal(0, 0.1),
        "linear, noisy": lambda bits: weights @ bits + rng.normal(),
        "noise alone": lambda bits: rng.normal(),
    }
    if size > 1000:
        return cheap
    matrix = rng.normal(size=(size, size))
    return cheap | {
        "dense quadratic": lambda bits: bits @ matrix @ bits,
        "LABS": lambda bits: -(np.correlate(1 - 2 * bits, 1 - 2 * bits, "full") ** 2).sum(),
    }


@main.command()
@click.option("--size", default=100)
@click.option("--evaluations", default=100_000)
def cost(size, evaluations) -> None:
    """The engine's own microseconds an evaluation, outside the function."""

    def own_microseconds(function: Callable[[np.ndarray], float], budget: int) -> float:
        inside = 0.0

        def timed(bits: np.ndarray) -> float:
            nonlocal inside
            began = time.perf_counter()
            answer = function(bits)
            inside += time.perf_counter() - began
            return answer

        result = solve(timed, variables=size, seed=1, max_evaluations=budget)
        return 1e6 * (result.seconds - inside) / result.evaluations

    lines = (
        [name, figure(own_microseconds(f, evaluations))] for name, f in functions(size).items()
    )
    print_table(f"{size:,} variables, {evaluations:,} evaluations", ["function", "µs"], lines)


if __name__ == "__main__":
    main()
