"""Black boxes with several objectives. Each is drawn from a seed, and all are maximised."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from numba import njit

LANDSCAPES = Path(__file__).parents[3] / "shared/landscapes"


@dataclass
class Task:
    variables: int | dict[str, list]  # so many bits, or lists by name
    objectives: int
    answer: Callable  # the objectives and then the violation, in one array; NaN is a failure


@njit(cache=True)
def _traps(bits):
    sums = np.zeros(3)
    for start in range(0, len(bits), 5):
        ones = bits[start : start + 5].sum()
        sums[0] += 5 if ones == 5 else 4 - ones
        sums[1] += 5 if ones == 0 else ones - 1
    return sums


def traps(bits: int, seed: int) -> Task:
    """Trap against inverse trap, with each block's bits scattered."""
    order = np.random.default_rng(seed).permutation(bits)
    return Task(bits, 2, lambda solution: _traps(solution[order]))


@njit(cache=True)
def _nk(members, tables, bits):
    sums = np.zeros(len(tables) + 1)
    for objective in range(len(tables)):
        for term in range(len(bits)):
            entry = 0
            for member in members[objective, term]:
                entry = 2 * entry + bits[member]
            sums[objective] += tables[objective, term, entry]
    return sums


def nk(objectives: int, bits: int, k: int, seed: int) -> Task:
    """Each objective has its own tables, and its own k random neighbours for each bit."""
    random = np.random.default_rng(seed)
    others = 1 + random.random((objectives, bits, bits - 1)).argsort()[..., :k]
    members = (np.pad(others, ((0, 0), (0, 0), (1, 0))) + np.arange(bits)[:, None]) % bits
    tables = random.random((objectives, bits, 2 ** (k + 1)))
    return Task(bits, objectives, partial(_nk, members, tables))


@njit(cache=True)
def _cuts(edges, weights, bits):
    sums = np.zeros(weights.shape[1] + 1)
    for edge in range(len(edges)):
        is_cut = bits[edges[edge, 0]] ^ bits[edges[edge, 1]]
        for objective in range(weights.shape[1]):
            sums[objective] += is_cut * weights[edge, objective]
    return sums


def max_cut(objectives: int, bits: int, degree: int, seed: int) -> Task:
    """One random graph, with a weight from 1 to 100 for each edge and objective."""
    random = np.random.default_rng(seed)
    edges = random.permutation(np.transpose(np.triu_indices(bits, 1)))[: bits * degree // 2]
    weights = random.integers(1, 101, (len(edges), objectives)).astype(float)
    return Task(bits, objectives, partial(_cuts, np.ascontiguousarray(edges), weights))


@njit(cache=True)
def _knapsacks(profits, weights, capacities, bits):
    sums, loads = np.zeros(profits.shape[1] + 1), -capacities
    for item in np.flatnonzero(bits):
        sums[:-1] += profits[item]
        loads += weights[item]
    sums[-1] = np.maximum(loads, 0).sum()
    return sums


def knapsack(objectives: int, bits: int, limits: int, seed: int) -> Task:
    """As Zitzler and Thiele's (1999), but the excess weight is a violation and is not repaired."""
    random = np.random.default_rng(seed)
    profits, weights = (random.integers(10, 101, (bits, n)) * 1.0 for n in (objectives, limits))
    return Task(bits, objectives, partial(_knapsacks, profits, weights, weights.sum(axis=0) / 2))


def repaired_knapsack(objectives: int, bits: int, seed: int) -> Task:
    """With their repair: items are dropped until the rest fit, the least profit by weight first."""
    task = knapsack(objectives, bits, 1, seed)
    profits, weights, capacity = task.answer.args
    order = np.argsort(-(profits / weights).max(axis=1))

    def answer(solution: np.ndarray) -> np.ndarray:
        kept = solution.copy()
        kept[order[(solution[order] * weights[order, 0]).cumsum() > capacity]] = 0
        return task.answer(kept)

    return Task(bits, objectives, answer)


def landscape(name: str, seed: int) -> Task:
    stored = np.load(LANDSCAPES / f"{name}.npz")
    variables, directions = (json.loads(str(stored[key])) for key in ("variables", "objectives"))
    signs = np.array([1 if way == "maximize" else -1 for way in directions.values()])
    values = stored["values"]

    def answer(point: dict) -> np.ndarray:
        place = (listed.index(point[name]) for name, listed in variables.items())
        return np.append(signs * values[:, *place], 0.0)

    return Task(variables, len(signs), answer)


@cache
def _breast_cancer() -> tuple[np.ndarray, np.ndarray]:
    from sklearn.datasets import load_breast_cancer

    features, labels = load_breast_cancer(return_X_y=True)
    return (features - features.mean(axis=0)) / features.std(axis=0), labels


def feature_selection(seed: int) -> Task:
    """Few of 30 features, against the errors of one nearest neighbour on half of the cases."""
    features, labels = _breast_cancer()
    known, unknown = np.array_split(np.random.default_rng(seed).permutation(len(labels)), 2)

    def answer(point: dict) -> np.ndarray:
        chosen = features[:, list(point.values())]
        distances = (chosen[known] ** 2).sum(axis=1) - 2 * chosen[unknown] @ chosen[known].T
        errors = (labels[known][distances.argmin(axis=1)] != labels[unknown]).sum()
        return np.array([-errors, -chosen.shape[1], 0.0])

    return Task({f"feature{i}": [False, True] for i in range(features.shape[1])}, 2, answer)
