"""Optimizers that minimize a task of mixed variables within a budget, each with its defaults."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import optuna
from cmaes import CMAwM

from harness.mixed_tasks import Task
from ltga.core.variables import Variables
from ltga.engine import Integer, Real, solve

Function = Callable[[dict], float]


def _ltga(function: Function, task: Task, budget: int, seed: int) -> None:
    how = {"maximize": False, "max_evaluations": budget, "seed": seed}
    solve(function, variables=task.space, constraints=task.constraints, **how)


def _random(function: Function, task: Task, budget: int, seed: int) -> None:
    variables = Variables.parse(task.space)
    for point in np.random.default_rng(seed).random((budget, len(task.space))):
        function(_values_at(variables, point))


def _optuna(sampler: Callable, function: Function, task: Task, budget: int, seed: int) -> None:
    # Parents come before the variables that depend on them.
    domains = sorted(Variables.parse(task.space).named.items(), key=lambda one: bool(one[1].when))

    def objective(trial: optuna.Trial) -> float:
        point = {}
        for name, domain in domains:
            when = domain.when or {}
            if any(point.get(parent) not in allowed for parent, allowed in when.items()):
                continue
            if isinstance(domain, Real | Integer):
                suggest = trial.suggest_float if isinstance(domain, Real) else trial.suggest_int
                point[name] = suggest(
                    name, domain.low, domain.high, step=domain.step, log=domain.log
                )
            else:
                point[name] = domain[trial.suggest_categorical(name, range(domain.size))]
        return function({name: point[name] for name in task.space if name in point})

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        optuna.create_study(sampler=sampler(seed=seed)).optimize(objective, n_trials=budget)


def _cma_with_margin(function: Function, task: Task, budget: int, seed: int) -> None:
    """Set up as Optuna does it: in the unit cube, from its middle, with a sixth of its side."""
    variables = Variables.parse(task.space)
    halves = 0.5 / variables.codec.counts
    halves[variables.codec.wide] = 0
    bounds = np.column_stack([halves, 1 - halves])
    strategy = CMAwM(np.full(len(task.space), 0.5), 1 / 6, bounds, 2 * halves, seed=seed)
    for _ in range(-(-budget // strategy.population_size)):
        asked = [strategy.ask() for _ in range(strategy.population_size)]
        strategy.tell([(raw, function(_values_at(variables, point))) for point, raw in asked])


def _values_at(variables: Variables, point: np.ndarray) -> dict:
    return variables.values_of(variables.canonical(variables.codec.rows_at(point[np.newaxis])[0]))


OPTIMIZERS = {
    "ltga": _ltga,
    "TPE": partial(_optuna, optuna.samplers.TPESampler),
    "GP": partial(_optuna, optuna.samplers.GPSampler),
    "CMA-ES": _cma_with_margin,
    "random": _random,
}
