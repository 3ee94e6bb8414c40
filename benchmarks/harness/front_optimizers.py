"""Optimizers of several objectives. Each calls `task.answer` about `budget` times."""

import numpy as np
from numba import njit

from harness.front_tasks import Task


def ltga(task: Task, budget: int, seed: int, **settings) -> None:
    from ltga.engine import solve

    def function(solution):
        *values, violation = task.answer(solution).tolist()
        return dict(zip(names, values, strict=True), violation=violation)

    names = [f"f{number}" for number in range(task.objectives)]
    objectives = dict.fromkeys(names, "maximize")
    solve(
        function,
        variables=task.variables,
        objectives=objectives,
        max_evaluations=budget,
        seed=seed,
        **settings,
    )


@njit(cache=True)
def _admit(members, answers, size, child, answer):
    """The new size. Less violation dominates, and a child replaces its equal."""
    kept = 0
    for member in range(size):
        better = worse = False
        for objective in range(len(answer) - 1):
            better |= answer[objective] > answers[member, objective]
            worse |= answer[objective] < answers[member, objective]
        if answer[-1] or answers[member, -1]:
            better, worse = answer[-1] < answers[member, -1], answer[-1] > answers[member, -1]
        if worse and not better:
            return size
        if worse:
            if kept < member:
                members[kept], answers[kept] = members[member], answers[member]
            kept += 1
    members[kept], answers[kept] = child, answer
    return kept + 1


def gsemo(task: Task, budget: int, seed: int) -> None:
    """Giel's (2003), with an unbounded archive, and no call wasted on a copy of the parent."""
    random, bits = np.random.default_rng(seed), task.variables
    members, answers = np.empty((budget, bits), np.int8), np.empty((budget, task.objectives + 1))
    child, size = random.integers(2, size=bits), 0
    flips = random.binomial(bits, 1 / bits, 2 * budget + 100)
    for count in flips[flips > 0][:budget]:
        size = _admit(members, answers, size, child, task.answer(child))
        child = members[random.integers(size)].astype(np.int64)
        child[random.permutation(bits)[:count]] ^= 1


def nsga_ii(task: Task, budget: int, seed: int) -> None:
    """pymoo's, with the operators that its manual gives for bits, and a population of 100."""
    from pymoo.algorithms.moo.nsga2 import NSGA2
    from pymoo.core.problem import Problem
    from pymoo.operators.crossover.pntx import TwoPointCrossover
    from pymoo.operators.mutation.bitflip import BitflipMutation
    from pymoo.operators.sampling.rnd import BinaryRandomSampling
    from pymoo.optimize import minimize

    class Wrapped(Problem):
        def _evaluate(self, rows, out):
            answers = np.array([task.answer(row) for row in rows.astype(np.int64)])
            out["F"], out["G"] = -answers[:, :-1], answers[:, -1:]

    problem = Wrapped(task.variables, task.objectives, n_ieq_constr=1, xl=0, xu=1, vtype=bool)
    algorithm = NSGA2(
        sampling=BinaryRandomSampling(), crossover=TwoPointCrossover(), mutation=BitflipMutation()
    )
    minimize(problem, algorithm, ("n_eval", budget), seed=seed)


def _optuna(task: Task, budget: int, sampler) -> None:
    """A longer list is a range of positions. A failure is told as the worst answer so far."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(directions=["maximize"] * task.objectives, sampler=sampler)
    worst = np.full(task.objectives, np.nan)
    for _ in range(budget):
        trial = study.ask()
        point = {
            name: listed[trial.suggest_int(name, 0, len(listed) - 1)]
            if len(listed) > 2
            else trial.suggest_categorical(name, listed)
            for name, listed in task.variables.items()
        }
        values = task.answer(point)[:-1]
        worst = np.fmin(worst, values)
        if np.isnan(worst).any():
            study.tell(trial, state=optuna.trial.TrialState.FAIL)
        else:
            study.tell(trial, (worst if np.isnan(values).any() else values).tolist())


def optuna_tpe(task: Task, budget: int, seed: int) -> None:
    from optuna.samplers import TPESampler

    _optuna(task, budget, TPESampler(seed=seed))


def optuna_nsga_ii(task: Task, budget: int, seed: int) -> None:
    from optuna.samplers import NSGAIISampler

    _optuna(task, budget, NSGAIISampler(seed=seed))
