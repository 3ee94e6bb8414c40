"""Evaluations until ltga's front is as good as the better peer's is at the end of its budget.

Each seed draws an instance of its own, and every evaluation counts towards an optimizer's front.
The hypervolume's reference point is the worst of both peers' fronts, less a tenth of their span.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import click
import moocore
import numpy as np
from harness import front_optimizers as optimizers
from harness.front_tasks import (
    Task,
    feature_selection,
    knapsack,
    landscape,
    max_cut,
    nk,
    repaired_knapsack,
    traps,
)
from harness.markdown import print_table

CHEAP = {
    "nk-2x50-k4": partial(nk, 2, 50, 4),
    "nk-3x100-k2": partial(nk, 3, 100, 2),
    "nk-2x200-k4": partial(nk, 2, 200, 4),
    "maxcut-2x100-complete": partial(max_cut, 2, 100, 99),
    "maxcut-3x200-degree6": partial(max_cut, 3, 200, 6),
    "knapsack-2x50-1limit": partial(knapsack, 2, 50, 1),
    "knapsack-3x100-3limits": partial(knapsack, 3, 100, 3),
    "knapsack-2x100-repaired": partial(repaired_knapsack, 2, 100),
}
COSTLY = {
    "llvm-passes": partial(landscape, "llvm-passes"),
    "stencil-compiler": partial(landscape, "stencil-compiler"),
    "feature-selection": feature_selection,
}
CHEAP_PEERS = optimizers.nsga_ii, optimizers.gsemo
COSTLY_PEERS = optimizers.optuna_tpe, optimizers.optuna_nsga_ii


def points_of(optimizer: Callable, task: Task, budget: int, seed: int) -> np.ndarray:
    """Its evaluations in order, with NaN for those that failed or were infeasible."""
    answers = []

    def answer(solution):
        answers.append(task.answer(solution))
        return answers[-1]

    optimizer(replace(task, answer=answer), budget, seed)
    every = np.array(answers[:budget])
    return np.where(every[:, -1:] > 0, np.nan, every[:, :-1])


def front_of(points: np.ndarray) -> np.ndarray:
    points = points[~np.isnan(points).any(axis=1)]
    return moocore.filter_dominated(points, maximise=True) if len(points) else points


def peer_front(peer: Callable, row: str, budget: int, seed: int, folder: Path | None) -> np.ndarray:
    path = folder and folder / f"{peer.__name__}-{row}-{budget}-{seed}.npy"
    if path and path.exists():
        return np.load(path)
    front = front_of(points_of(peer, (CHEAP | COSTLY)[row](seed), budget, seed))
    if path:
        np.save(path, front)
    return front


def first_count(points: np.ndarray, is_enough: Callable[[np.ndarray], bool]) -> float:
    counts = range(len(points) + 1)
    count = bisect_left(counts, True, key=lambda count: is_enough(front_of(points[:count])))
    return count if count <= len(points) else math.inf


def compare(points: np.ndarray, fronts: list[np.ndarray]) -> list[float]:
    """Each peer's hypervolume and ours, in percent of the better peer's; and our count to that."""
    union = np.concatenate(fronts)
    spans = np.ptp(union, axis=0)
    reference = union.min(axis=0) - np.where(spans, spans, np.abs(union[0])) / 10

    def volume(front: np.ndarray) -> float:
        return moocore.hypervolume(front, reference, maximise=True) if len(front) else 0.0

    goal = max(map(volume, fronts))
    shares = [100 * volume(front) / goal for front in [*fronts, front_of(points)]]
    return [*shares, first_count(points, lambda front: volume(front) >= goal * (1 - 1e-12))]


def count_text(count: float) -> str:
    return "never" if count == math.inf else f"{count:,.0f}"


def print_comparison(rows, peers, peer_budget, budget, seeds, folder, parallelism) -> None:
    ours = partial(optimizers.ltga, parallelism=parallelism)

    def cells(row: str) -> list[str]:
        runs = [
            compare(
                points_of(ours, (CHEAP | COSTLY)[row](seed), budget, seed),
                [peer_front(peer, row, peer_budget, seed, folder) for peer in peers],
            )
            for seed in seeds
        ]
        *shares, counts = zip(*runs, strict=True)
        reached = sum(count < math.inf for count in counts)
        medians = [f"{median(share):.1f}" for share in shares]
        return [row, *medians, count_text(median(counts)), str(reached)]

    print_table(
        f"Hypervolume in percent of the better peer's, medians of {len(seeds)} seeds",
        [
            "problem",
            *(f"{peer.__name__} after {peer_budget:,}" for peer in peers),
            f"ltga after {budget:,}",
            "evaluations to 100%",
            "seeds that got there",
        ],
        map(cells, rows),
    )


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("part", type=click.Choice(["traps", "cheap", "costly"]))
@click.option("--row", "rows", multiple=True, type=click.Choice([*CHEAP, *COSTLY]))
@click.option("--seeds", default=11)
@click.option("--first-seed", default=1000)
@click.option("--parallelism", default=1)
@click.option("--bits", default=100, help="Of the traps.")
@click.option("--keep", type=click.Path(exists=True, path_type=Path), help="For the peers' fronts.")
def main(part, rows, seeds, first_seed, parallelism, bits, keep) -> None:
    seeds = range(first_seed, first_seed + seeds)
    if part == "cheap":
        print_comparison(rows or CHEAP, CHEAP_PEERS, 100_000, 20_000, seeds, keep, parallelism)
    elif part == "costly":
        print_comparison(rows or COSTLY, COSTLY_PEERS, 400, 200, seeds, keep, parallelism)
    else:
        ours, blocks = partial(optimizers.ltga, parallelism=parallelism), bits // 5
        counts = [
            first_count(
                points_of(ours, traps(bits, seed), 100 * bits, seed),
                lambda front: (front.sum(axis=1) == 9 * blocks).sum() == blocks + 1,
            )
            for seed in seeds
        ]
        print_table(
            f"Evaluations to all {blocks + 1} points, {len(seeds)} seeds",
            ["problem", "median", "most"],
            [[f"traps-{bits}", count_text(median(counts)), count_text(max(counts))]],
        )


if __name__ == "__main__":
    main()
