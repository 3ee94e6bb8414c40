"""Gaussian-process regression with a Matérn 3/2 covariance and a relevance for each variable.

See Rasmussen and Williams, Gaussian Processes for Machine Learning (2006), chapters 2 and 5.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from ltga.core.codec import Codec
from ltga.engine.kernels.arrays import Doubles
from ltga.engine.model.gaussian.distance import add_distances, add_slopes

# With more, a few hundred evaluations teach it little that they do not teach a walk.
MOST_VARIABLES = 50
# The priors are log-normal. These are their medians, with the weights summed over the variables.
LABEL_WEIGHT, ORDERED_LABEL_WEIGHT, GAP_WEIGHT, SQUARE_WEIGHT = 3.0, 0.75, 2.4, 15.0
NOISE = 0.02  # as a share of the signal's variance
OWN_SPREAD, COMMON_SPREAD, NOISE_SPREAD = 1.2, 0.5, 1.5
LEAST_NOISE = 1e-6  # keeps the covariance positive definite
REFIT_GROWTH = 1.15
FIT_STEPS, FIRST_STEP = 6, 0.4


class Prediction(NamedTuple):
    mean: Doubles
    deviation: Doubles


@dataclass
class Process:
    """Its prior mean is 0. The signal's variance is always the likeliest, and so no parameter."""

    medians: Doubles  # of the weights; 0 where one does not apply
    logs: Doubles  # how far each weight, and last the noise, is from its median
    points: Doubles
    # The inverse of the covariance's Cholesky factor, which grows by a row for each point.
    whitener: Doubles = field(default_factory=lambda: np.empty((0, 0)))
    whitened: Doubles = field(default_factory=lambda: np.empty(0))  # the targets
    fitted_points: int = 0

    @classmethod
    def over(cls, codec: Codec) -> Self:
        is_listed = np.ones(len(codec.counts), np.bool_)
        is_listed[codec.wide] = False
        medians = np.array(
            [
                np.where(codec.ordered, ORDERED_LABEL_WEIGHT, LABEL_WEIGHT) * is_listed,
                GAP_WEIGHT * (codec.ordered & is_listed),
                SQUARE_WEIGHT * codec.ordered,
            ]
        )
        count = len(is_listed)
        return cls(medians / count, np.zeros(medians.size + 1), np.empty((0, count)))

    def learn(self, points: Doubles, targets: Doubles) -> None:
        """`points` begins with those of the last call. All the targets may have changed."""
        if len(points) >= REFIT_GROWTH * self.fitted_points:
            self.fit(points, targets)
        else:
            self._extend(points[len(self.points) :])
            self.whitened = self.whitener @ targets

    def fit(self, points: Doubles, targets: Doubles, steps: int = FIT_STEPS) -> None:
        """Climbs the posterior from the last fit by Rprop, which needs no line search."""
        sizes, previous = np.full(len(self.logs), FIRST_STEP), np.zeros(len(self.logs))
        for _ in range(steps):
            signs = np.sign(self.slopes(points, targets))
            sizes *= np.where(signs * previous < 0, 0.5, 1.2)
            self.logs, previous = self.logs + signs * sizes, signs
        self.points, self.whitener = points[:0], np.empty((0, 0))
        self._extend(points)
        self.whitened, self.fitted_points = self.whitener @ targets, len(points)

    def expecting(self, pending: Doubles) -> "Process":
        """As if these points had been found to be as predicted: the same mean, with less doubt."""
        ahead = Process(self.medians, self.logs, self.points, self.whitener, self.whitened)
        ahead._extend(pending)
        return ahead

    def predict(self, points: Doubles) -> Prediction:
        """Of the function without its noise."""
        explained = self.whitener @ _matern(self._distances(self.points, points))
        unexplained = np.maximum(1 - np.einsum("ij,ij->j", explained, explained), LEAST_NOISE)
        variance = self.whitened @ self.whitened / len(self.whitened)
        mean = self.whitened @ explained[: len(self.whitened)]
        return Prediction(mean, np.sqrt(variance * unexplained))

    def slopes(self, points: Doubles, targets: Doubles) -> Doubles:
        """Of the log posterior, in `logs`."""
        distances = self._distances(points, points)
        decay = np.exp(-np.sqrt(distances))
        inverse = np.linalg.inv(_matern(distances) + self._noise * np.eye(len(points)))
        solved = inverse @ targets
        by_covariance = np.outer(solved, solved) * (len(points) / (solved @ targets)) - inverse
        by_weight = np.zeros((*self.medians.shape, len(points)))
        by_distance = -0.5 * decay * by_covariance
        add_slopes(np.ascontiguousarray(points.T), by_distance, by_weight)
        # Each weight strays from its median by a part of its own and a part that all share.
        logs, applies = self.logs[:-1], self.medians.ravel() > 0
        common = logs.sum() / (applies.sum() + (OWN_SPREAD / COMMON_SPREAD) ** 2)
        pull = applies * (logs - common) / OWN_SPREAD**2
        by_noise = np.trace(by_covariance) / 2 * (self._noise - LEAST_NOISE)
        return np.append(
            (by_weight.sum(axis=2) * self._weights).ravel() - pull,
            by_noise - self.logs[-1] / NOISE_SPREAD**2,
        )

    @property
    def _weights(self) -> Doubles:
        return self.medians * np.exp(self.logs[:-1]).reshape(self.medians.shape)

    @property
    def _noise(self) -> float:
        return float(NOISE * np.exp(self.logs[-1]) + LEAST_NOISE)

    def _distances(self, points: Doubles, others: Doubles) -> Doubles:
        distances = np.zeros((len(points), len(others)))
        add_distances(points, np.ascontiguousarray(others.T), self._weights, distances)
        return distances

    def _extend(self, new: Doubles) -> None:
        if not len(new):
            return
        old, self.points = len(self.points), np.concatenate([self.points, new])
        covariance = _matern(self._distances(new, self.points))
        explained = covariance[:, :old] @ self.whitener.T
        rest = covariance[:, old:] - explained @ explained.T + self._noise * np.eye(len(new))
        corner = np.linalg.inv(np.linalg.cholesky(rest))
        whitener = np.zeros((len(self.points), len(self.points)))
        whitener[:old, :old], whitener[old:, old:] = self.whitener, corner
        whitener[old:, :old] = -corner @ (explained @ self.whitener)
        self.whitener = whitener


def _matern(distances: Doubles) -> Doubles:
    """In place."""
    scaled = np.sqrt(distances, out=distances)
    decay = np.exp(-scaled)
    scaled += 1
    scaled *= decay
    return scaled
