"""Fits what a few weighted sums exceed their limits by, as capacities are exceeded in a knapsack.

A fit is a matrix, with a row for each contrast and a column for each sum. It comes with the share
of the variance that it leaves unexplained.
"""

import numpy as np
from numpy.typing import NDArray

from ltga.engine.kernels.arrays import Doubles
from ltga.engine.model.regression.design import Design
from ltga.engine.model.regression.tables import FLOOR, Tables

MOST_SUMS, MOST_WEIGHTS = 6, 1024
SAMPLES_PER_WEIGHT = 2
WORTH_A_LIMIT = 0.7  # of the squared error, left by one more
MOST_STEPS, STALLED = 30, 0.97
RIDGE = 0.1
SPLIT = 0.1  # of a weight's usual size, by which the halves of a limit start apart


def fit_limits(
    design: Design, violations: Doubles, earlier: Doubles | None, random: np.random.Generator
) -> tuple[Doubles, float] | None:
    """The violation as the sum of the excesses."""
    samples, scale = _samples(design), violations.max()
    if not (most := _most_sums(design, int(np.count_nonzero(violations)))) or not np.ptp(
        violations
    ):
        return None
    target = violations / scale
    if earlier is None:
        start = np.linalg.lstsq(samples[target > 0], target[target > 0, np.newaxis])[0]
    else:
        start = earlier / scale
    weights, unexplained = _grow(samples, target, start, 0, most, random)
    return weights * scale, unexplained


def fit_penalized(
    design: Design, costs: Doubles, random: np.random.Generator
) -> tuple[Doubles, float] | None:
    """A cost as the first sum, plus the excesses of the others: a penalty, or a repair's loss.

    The costs have a variance of about 1.
    """
    samples = _samples(design)
    if (most := _most_sums(design, len(costs))) < 2:
        return None
    slope = np.linalg.lstsq(samples, costs[:, np.newaxis])[0]
    return _grow(samples, costs, np.hstack([slope / 2, slope]), 1, most, random)


def fit_boundary(design: Design, is_allowed: NDArray[np.bool_]) -> tuple[Doubles, float] | None:
    """One limit, where answers say only whether it is kept: a support vector machine."""
    samples, sides = _samples(design), np.where(is_allowed, -1.0, 1.0)
    if not _most_sums(design, len(sides)) or not np.ptp(sides):
        return None
    is_near, ridge = np.ones(len(sides), np.bool_), RIDGE * np.eye(samples.shape[1])
    for _ in range(MOST_STEPS):  # Newton's method, on the squared hinge loss
        near = samples[is_near]
        weights = np.linalg.solve(near.T @ near + ridge, sides[is_near] @ near).astype(np.float64)
        leads = sides * (samples @ weights)
        if np.array_equal(is_near, leads < 1) or leads.min() >= 1:
            break
        is_near = leads < 1
    wrong = max(int((leads < 0).sum()), 1)
    return weights[:, np.newaxis], wrong / (len(sides) * float(is_allowed.var()))


def tables_of(design: Design, weights: Doubles) -> Tables:
    """Of one column."""
    tables: Tables = {(): weights[-1:]}
    for variable, size in enumerate(design.sizes.tolist()):
        values, steps = np.arange(size)[:, np.newaxis], np.arange(1, size)
        contrasts = (values < steps) - steps * (values == steps)
        tables[variable,] = contrasts @ weights[design.owners == variable]
    return tables


def _samples(design: Design) -> Doubles:
    return design.contrasts[:, : len(design.owners)].astype(np.float64)


def _most_sums(design: Design, samples: int) -> int:
    weights = min(MOST_WEIGHTS, samples // SAMPLES_PER_WEIGHT)
    return min(MOST_SUMS, weights // len(design.owners))


def _grow(
    samples: Doubles,
    target: Doubles,
    start: Doubles,
    plain: int,
    most: int,
    random: np.random.Generator,
) -> tuple[Doubles, float]:
    """Splits the largest limit in two, while that pays. The first `plain` sums have no limit."""
    weights, error = _descend(samples, target, start, plain)
    while weights.shape[1] < most and error > FLOOR * target.var():
        largest = plain + np.linalg.norm(weights[:, plain:], axis=0).argmax()
        half = weights[:, largest] / 2
        apart = random.normal(0, SPLIT * np.abs(half).mean(), half.shape)
        start = np.column_stack([weights, half - apart])
        start[:, largest] = half + apart
        more, less_error = _descend(samples, target, start, plain)
        if less_error > WORTH_A_LIMIT * error:
            break
        weights, error = more, less_error
    return weights, error / float(target.var())


def _descend(
    samples: Doubles, target: Doubles, weights: Doubles, plain: int
) -> tuple[Doubles, float]:
    """By Levenberg and Marquardt's method. Its error is a mean square that allows for weights."""
    floors = np.where(np.arange(weights.shape[1]) < plain, -np.inf, 0.0)

    def residual_of(weights: Doubles) -> Doubles:
        residual: Doubles = target - np.maximum(samples @ weights, floors).sum(axis=1)
        return residual

    residual, damping = residual_of(weights), 1.0
    for _ in range(MOST_STEPS):
        counts = samples @ weights > floors
        used = counts.any(axis=1)
        slopes = (samples[used, :, None] * counts[used, None]).reshape(-1, weights.size)
        curvature = slopes.T @ slopes + damping * np.eye(weights.size)
        step = np.linalg.solve(curvature, residual[used] @ slopes).reshape(weights.shape)
        after, squares = residual_of(weights + step), residual @ residual
        if after @ after >= squares:
            damping *= 10
            continue
        weights, residual, damping = weights + step, after, max(damping / 4, 1e-6)
        if not FLOOR**2 * len(target) < after @ after < STALLED * squares:
            break
    return weights, float(residual @ residual) / max(len(target) - weights.size, 1)
