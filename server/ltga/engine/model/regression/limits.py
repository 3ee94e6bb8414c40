"""Fits a violation as what a few weighted sums exceed their limits by, as with capacities."""

import numpy as np

from ltga.engine.kernels.arrays import Doubles
from ltga.engine.model.regression.design import Design
from ltga.engine.model.regression.tables import FLOOR, Tables

MOST_LIMITS, MOST_WEIGHTS = 5, 1024
SAMPLES_PER_WEIGHT = 2  # of those with a violation
WORTH_A_LIMIT = 0.7  # of the squared error, left by one more
MOST_STEPS, STALLED = 30, 0.97
SPLIT = 0.1  # of a weight's usual size, by which the halves of a limit start apart


def fit_limits(
    design: Design, violations: Doubles, earlier: Doubles | None, random: np.random.Generator
) -> tuple[Doubles, float] | None:
    """The weights of the contrasts, a column for each limit, and the unexplained variance."""
    columns, scale = len(design.owners), violations.max()
    most = min(MOST_LIMITS, MOST_WEIGHTS // columns)
    most = min(most, np.count_nonzero(violations) // (SAMPLES_PER_WEIGHT * columns))
    if not most or not np.ptp(violations):
        return None
    samples, target = design.contrasts[:, :columns].astype(np.float64), violations / scale
    if earlier is None:
        start = np.linalg.lstsq(samples[target > 0], target[target > 0, np.newaxis])[0]
    else:
        start = earlier / scale
    weights, error = _descend(samples, target, start)
    while weights.shape[1] < most and error > FLOOR * target.var():
        half = weights[:, [np.linalg.norm(weights, axis=0).argmax()]] / 2
        apart = random.normal(0, SPLIT * np.abs(half).mean(), half.shape)
        start = np.hstack([np.where(weights == 2 * half, half + apart, weights), half - apart])
        more, less_error = _descend(samples, target, start)
        if less_error > WORTH_A_LIMIT * error:
            break
        weights, error = more, less_error
    return weights * scale, error / float(target.var())


def tables_of(design: Design, weights: Doubles) -> Tables:
    """Of one limit's column."""
    tables: Tables = {(): weights[-1:]}
    for variable, size in enumerate(design.sizes.tolist()):
        values, steps = np.arange(size)[:, np.newaxis], np.arange(1, size)
        contrasts = (values < steps) - steps * (values == steps)
        tables[variable,] = contrasts @ weights[design.owners == variable]
    return tables


def _descend(samples: Doubles, target: Doubles, weights: Doubles) -> tuple[Doubles, float]:
    """By Levenberg and Marquardt's method. The error is a mean square, allowing for weights."""

    def residual_of(weights: Doubles) -> Doubles:
        residual: Doubles = target - np.maximum(samples @ weights, 0).sum(axis=1)
        return residual

    residual, damping = residual_of(weights), 1.0
    for _ in range(MOST_STEPS):
        is_exceeded = samples @ weights > 0
        used = is_exceeded.any(axis=1)
        slopes = (samples[used, :, np.newaxis] * is_exceeded[used, np.newaxis]).reshape(
            -1, weights.size
        )
        curvature = slopes.T @ slopes + damping * np.eye(weights.size)
        step = np.linalg.solve(curvature, residual[used] @ slopes).reshape(weights.shape)
        after, squares = residual_of(weights + step), residual @ residual
        if after @ after >= squares:
            damping *= 10
            continue
        weights, residual, damping = weights + step, after, max(damping / 4, 1e-6)
        if not FLOOR**2 * len(target) < after @ after < STALLED * squares:
            break
    return weights, float(residual @ residual) / (len(target) - weights.size)
