"""A problem and a metric. pyproject.toml gives them their names."""

from itertools import combinations

import numpy as np

from ltga.engine import (
    MetricPlugin,
    PairMetric,
    Parameter,
    Problem,
    ProblemPlugin,
    Sample,
    additive_problem,
)


def build_queens(n: int) -> Problem:
    """Variable i is the row of the queen in column i."""
    gaps = np.abs(np.arange(n)[:, None] - np.arange(n))
    attacks = {(i, j): (gaps == 0) | (gaps == j - i) for i, j in combinations(range(n), 2)}
    return additive_problem([n] * n, attacks, maximize=False)


def disagreement(sample: Sample, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """0 for two variables that are always equal or never, and 1 if they are half of the time."""
    equal = (sample.columns[first] == sample.columns[second]).mean(axis=1)
    return 1 - np.abs(2 * equal - 1)


queens = ProblemPlugin(
    "Place n queens so that as few pairs as possible attack each other.",
    build_queens,
    (Parameter("n", int, "The side of the board.", 8, minimum=1, maximum=64),),
)
agreement = MetricPlugin(
    "How steadily two variables are equal, or differ.", lambda structure: PairMetric(disagreement)
)
