"""ltga under its default settings, with every answer checked outside the engine."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numba import njit

from harness.instances import TOLERANCE, Instance
from harness.trial import MISS, Contender, Hit
from ltga.core.problem import Problem
from ltga.core.terms import Terms
from ltga.engine import load_problem, solve
from ltga.plugins.problems.generated import reordered, shifted

PLUGINS = ("trap", "tables", "spin-glass", "maxcut", "maxsat", "qubo")


def run(instance: Instance, seed: int, limit: float, *, black_box: bool) -> Hit:
    problem = problem_of(instance)
    if black_box or instance.plugin == "trap":
        problem = _disguised(problem, seed)
    result = solve(problem, black_box=black_box, **goal_of(instance, seed, limit))
    reached = instance.reached_by(objective_of(problem.terms)(np.array(result.best_solution)))
    return Hit(result.seconds, result.evaluations) if reached else MISS


def run_counted(instance: Instance, seed: int, limit: float) -> Hit:
    """On a plain Python function that counts its own calls."""
    objective = objective_of(_disguised(problem_of(instance), seed).terms)
    calls = 0

    def counted(solution: np.ndarray) -> float:
        nonlocal calls
        calls += 1
        return objective(solution)

    result = solve(counted, variables=instance.size, **goal_of(instance, seed, limit))
    reached = instance.reached_by(objective(np.array(result.best_solution)))
    return Hit(result.seconds, calls) if reached else MISS


BLACK_BOX = Contender("ltga", PLUGINS, partial(run, black_box=True))
WITH_TERMS = Contender("ltga", PLUGINS, partial(run, black_box=False))
COUNTED = Contender("ltga", PLUGINS, run_counted)


def goal_of(instance: Instance, seed: int, limit: float | None) -> dict:
    target = instance.target + (-TOLERANCE if instance.maximize else TOLERANCE) / 2
    return {"seed": seed, "max_seconds": limit, "target": target, "maximize": instance.maximize}


@cache
def problem_of(instance: Instance) -> Problem:
    if instance.plugin == "trap":
        return load_problem("trap", n=instance.size, k=instance.trap_size)
    return load_problem(instance.plugin, instance.path)


def _disguised(problem: Problem, seed: int) -> Problem:
    """Shuffled and XOR-shifted, so that no order and no solution is special."""
    rng = np.random.default_rng(seed)
    size = len(problem.variables)
    terms = shifted(problem.terms, rng.integers(2, size=size) == 1)
    return Problem(problem.variables, problem.maximize, reordered(terms, rng.permutation(size)))


def objective_of(terms: Terms) -> Callable[[np.ndarray], float]:
    arrays = terms.starts, terms.members, terms.strides, terms.bases, terms.values
    return partial(_sum_terms, *arrays)


@njit
def _sum_terms(starts, members, strides, bases, values, solution):
    total = 0.0
    for term, base in enumerate(bases):
        entry = np.int64(base)
        for place in range(starts[term], starts[term + 1]):
            entry += strides[place] * solution[members[place]]
        total += values[entry]
    return total
