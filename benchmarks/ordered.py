"""Evaluations until a shifted function of ordered variables is within a tolerance of its minimum.

Figures are medians over seeds. Where most runs miss within the budget, the median gap is given.
The peer is CMA-ES from the `cmaes` package, diagonal past 10 variables and with margin on grids.
It starts in the middle with a fifth of the range, and restarts with twice the population.
"""

import itertools
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import click
import numpy as np
from harness.markdown import ABSENT, figure, print_table

from ltga.engine import Real, solve

BOUND = 5
GRID = np.linspace(-BOUND, BOUND, 101)


def _ellipsoid(z: np.ndarray) -> float:
    return np.logspace(0, 6, len(z)) @ z**2


def _rosenbrock(z: np.ndarray) -> float:
    return (100 * (z[1:] + 1 - (z[:-1] + 1) ** 2) ** 2 + z[:-1] ** 2).sum()


def _pyramid(z: np.ndarray) -> float:
    return np.logspace(0, 1, len(z)) @ np.abs(z)


def _rastrigin(z: np.ndarray) -> float:
    return (10 + z**2 - 10 * np.cos(2 * np.pi * z)).sum()


@dataclass(frozen=True)
class Task:
    function: Callable[[np.ndarray], float]
    count: int = 10
    is_rotated: bool = False
    tolerance: float = 1e-8
    budget: int = 10_000
    grid: str = ""  # "sorted" or "shuffled"


TASKS = {
    "sphere": Task(lambda z: z @ z),
    "rotated ellipsoid": Task(_ellipsoid, is_rotated=True),
    "its fourth root": Task(lambda z: _ellipsoid(z) ** 0.25, is_rotated=True, tolerance=1e-2),
    "Rosenbrock": Task(_rosenbrock),
    "rotated pyramid": Task(_pyramid, is_rotated=True, tolerance=1e-4),
    "Rastrigin": Task(_rastrigin),
    "rotated Rastrigin": Task(_rastrigin, is_rotated=True),
    "rotated pyramid, sorted grid": Task(_pyramid, is_rotated=True, grid="sorted"),
    "rotated pyramid, shuffled grid": Task(_pyramid, is_rotated=True, grid="shuffled"),
    "ellipsoid of 100": Task(_ellipsoid, 100, budget=20_000),
    "pyramid of 100": Task(_pyramid, 100, tolerance=1e-2, budget=30_000),
    "ellipsoid of 1,000": Task(_ellipsoid, 1000),
}


class Objective:
    """Ends a run as Ctrl-C would."""

    def __init__(self, task: Task, seed: int) -> None:
        random = np.random.default_rng([seed, task.count])
        self.task, self.evaluations, self.gap = task, 0, np.inf
        self.centre = random.uniform(-4, 4, task.count)
        if task.grid:
            self.centre = random.choice(GRID[10:-10], task.count)
        if task.is_rotated:
            self.rotation = np.linalg.qr(random.standard_normal((task.count, task.count)))[0]

    def __call__(self, point: np.ndarray) -> float:
        step = point - self.centre
        value = self.task.function(self.rotation @ step if self.task.is_rotated else step)
        self.evaluations, self.gap = self.evaluations + 1, min(self.gap, value)
        if self.gap <= self.task.tolerance or self.evaluations == self.task.budget:
            raise KeyboardInterrupt
        return value


def _ltga(objective: Objective, seed: int, parallelism: int) -> None:
    task, domain = objective.task, Real(-BOUND, BOUND)
    if task.grid:
        domain = GRID if task.grid == "sorted" else np.random.default_rng(seed).permutation(GRID)
    solve(
        lambda values: objective(np.fromiter(values.values(), float)),
        variables=dict.fromkeys(range(task.count), domain),
        maximize=False,
        max_evaluations=task.budget,
        parallelism=parallelism,
        seed=seed,
    )


def _cma(objective: Objective, seed: int) -> None:
    import cmaes

    task, random = objective.task, np.random.default_rng(seed)
    mean, population = np.zeros(task.count), None
    for restart in itertools.count():
        settings = {"seed": seed + 1000 * restart, "population_size": population}
        settings["bounds"] = np.tile([-BOUND, BOUND], (task.count, 1)).astype(float)
        if task.grid:
            settings["steps"] = np.full(task.count, GRID[1] - GRID[0])
        kind = cmaes.CMAwM if task.grid else cmaes.CMA if task.count <= 10 else cmaes.SepCMA
        # Its default of 100 draws for a point within the bounds never finds one among many.
        strategy = kind(
            mean, 0.4 * BOUND, n_max_resampling=100 if task.count <= 10 else 1, **settings
        )
        while not strategy.should_stop():
            asked = [strategy.ask() for _ in range(strategy.population_size)]
            pairs = asked if task.grid else zip(asked, asked, strict=True)
            strategy.tell([(raw, objective(point)) for point, raw in pairs])
        mean, population = random.uniform(-BOUND, BOUND, task.count), 2 * strategy.population_size


def _cell(task: Task, seeds: int, optimize: Callable[[Objective, int], None]) -> str:
    runs = [Objective(task, seed) for seed in range(seeds)]
    for seed, objective in enumerate(runs):
        with suppress(KeyboardInterrupt):
            optimize(objective, seed)
    needed = np.median([run.evaluations if run.gap <= task.tolerance else np.inf for run in runs])
    return figure(needed) if needed < np.inf else f"gap {figure(np.median([r.gap for r in runs]))}"


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--task", "names", multiple=True, type=click.Choice(list(TASKS)), default=list(TASKS))
@click.option("--seeds", default=5)
@click.option("--peer/--no-peer", default=True)
def main(names, seeds, peer) -> None:
    def row(name: str) -> list[str]:
        task = TASKS[name]
        ours = [_cell(task, seeds, partial(_ltga, parallelism=lanes)) for lanes in (1, 16)]
        if peer:
            ours.append(ABSENT if task.grid == "shuffled" else _cell(task, seeds, _cma))
        return [name, *ours]

    header = ["function", "ltga", "`parallelism` 16", *["CMA-ES"] * peer]
    print_table(f"Evaluations, medians of {seeds} seeds", header, map(row, names))


if __name__ == "__main__":
    main()
