"""A quadratic fitted to the latest evaluations, after Hansen's lq-CMA-ES (2019)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ltga.engine.kernels.arrays import Doubles
from ltga.engine.tactics.evolution.gaussian import Gaussian

MOST_COEFFICIENTS = 300  # A fit takes their cube in steps.
LEAST_POINTS, MOST_POINTS = 1.1, 2  # for each coefficient
BEST_WEIGHT = 20  # The worst point has 1.
RIDGE = 1e-12


def _coefficients(count: int, is_full: bool) -> int:
    return 1 + count + (count * (count + 1) // 2 if is_full else count)


def points_wanted(count: int) -> int:
    """0 where there are too many variables for any fit."""
    sizes = (_coefficients(count, is_full) for is_full in (True, False))
    return MOST_POINTS * next((size for size in sizes if size <= MOST_COEFFICIENTS), 0)


@dataclass
class Quadratic:
    centre: Doubles
    axes: Doubles  # takes a step from the centre to the coordinates of the fit
    gradient: Doubles
    curvature: Doubles

    @classmethod
    def fitted(cls, points: Doubles, values: Doubles, gaussian: Gaussian) -> Self | None:
        """Without products of two variables until there are points enough for them."""
        count = points.shape[1]
        room = min(len(points) / LEAST_POINTS, MOST_COEFFICIENTS)
        is_full = _coefficients(count, True) <= room
        if _coefficients(count, is_full) > room:
            return None
        latest = slice(-MOST_POINTS * _coefficients(count, is_full), None)
        order = np.argsort(values[latest], kind="stable")
        points, values = points[latest][order], values[latest][order]
        axes = gaussian.whitened(np.eye(count)) if is_full else np.diag(1 / gaussian.deviations)
        steps = (points - gaussian.mean) @ axes
        first, second = np.triu_indices(count) if is_full else np.diag_indices(count)
        design = np.hstack([np.ones((len(steps), 1)), steps, steps[:, first] * steps[:, second]])
        weights = np.linspace(1, BEST_WEIGHT, len(values))
        design *= weights[:, np.newaxis]
        norms = np.sqrt((design**2).sum(axis=0)) + np.finfo(float).tiny
        design /= norms
        # Halved first, since the difference of two doubles may overflow.
        gaps = values / 2 - values[-1] / 2
        if not gaps[0]:
            return None
        normal = design.T @ design + RIDGE * np.eye(len(norms))
        fit = np.linalg.solve(normal, design.T @ (weights * (gaps / -gaps[0]))) / norms
        curvature = np.zeros((count, count))
        curvature[first, second] = fit[1 + count :]
        return cls(gaussian.mean, axes, fit[1 : 1 + count], curvature + curvature.T)

    def __call__(self, points: Doubles) -> Doubles:
        """It ranks them; its unit and offset are its own."""
        steps = (points - self.centre) @ self.axes
        values: Doubles = ((self.gradient + steps @ self.curvature / 2) * steps).sum(axis=1)
        return values

    def peak(self) -> Doubles | None:
        if np.linalg.eigvalsh(self.curvature)[-1] >= 0:
            return None
        step = np.linalg.solve(self.curvature, -self.gradient)
        return self.centre + np.linalg.solve(self.axes.T, step)
