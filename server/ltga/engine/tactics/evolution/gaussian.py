"""A normal distribution that moves towards its best samples, and learns their shape.

This is CMA-ES with diagonal decoding, with the constants of Akimoto and Hansen (2020). Each
variable's scale is learned quickly and the correlations slowly, so that separable functions cost
no more than they must.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from ltga.engine.kernels.arrays import Doubles

MOST_CORRELATED = 200  # variables; learning the correlations of more takes millions of samples
LEAST_EIGENVALUE = 1e-14


class Rates(NamedTuple):
    """How fast a matrix of so many free entries is learned."""

    path: float
    rank_one: float
    rank_mu: float
    weights: Doubles  # by rank; those of the worse half are negative


class Constants(NamedTuple):
    parents: Doubles  # the weights of the mean, by rank
    effective: float  # number of parents
    step_path: float
    damping: float
    scales: Rates
    correlations: Rates


def default_population(count: int) -> int:
    return 4 + int(3 * math.log(count))


@lru_cache(maxsize=16)
def constants_of(count: int, population: int) -> Constants:
    raw = math.log((population + 1) / 2) - np.log(np.arange(1, population + 1))
    good, bad = np.maximum(raw, 0), np.minimum(raw, 0)
    good, bad = good / good.sum(), bad / -bad.sum()
    effective, effective_bad = 1 / (good**2).sum(), 1 / (bad**2).sum()

    def rates(entries: float) -> Rates:
        one = 1 / (2 * (entries / count + 1) * (count + 1) ** 0.75 + effective / 2)
        mu = min(
            (effective + 1 / effective - 2 + population / (2 * population + 10)) * one, 1 - one
        )
        negative = min(1 + one / mu, 1 + 2 * effective_bad / (effective + 2))
        return Rates(math.sqrt(effective * one) / 2, one, mu, good + negative * bad)

    step_path = (effective + 2) / (count + effective + 5)
    damping = 1 + step_path + 2 * max(0, math.sqrt((effective - 1) / (count + 1)) - 1)
    full = count * (count + 1) / 2
    return Constants(good, effective, step_path, damping, rates(count), rates(full))


@dataclass
class Path:
    """A fading sum of the mean's steps."""

    vector: Doubles
    variance: float = 0.0  # of each entry, if the steps were random

    def extend(self, step: Doubles, rate: float, is_moving: bool = True) -> None:
        gain = rate * (2 - rate) * is_moving
        self.vector = (1 - rate) * self.vector + math.sqrt(gain) * step
        self.variance = float((1 - rate) ** 2 * self.variance + gain)


@dataclass
class Correlations:
    root: Doubles  # of the matrix of correlations
    inverse_root: Doubles
    pending: Doubles  # the change since the latest decomposition, in white coordinates
    path: Path
    condition: float = 1.0  # of the root
    age: float = 0.0  # the sum of the learning rates since then


@dataclass
class Gaussian:
    """A sample is mean + deviations * (root @ z), for z of the standard normal distribution."""

    mean: Doubles
    deviations: Doubles
    step_path: Path
    scale_path: Path
    correlations: Correlations | None

    @classmethod
    def around(cls, mean: Doubles, deviation: float) -> Self:
        count, correlations = len(mean), None
        paths = [Path(np.zeros(count)) for _ in range(3)]
        if 1 < count <= MOST_CORRELATED:
            identity = np.eye(count)
            correlations = Correlations(identity, identity, 0 * identity, paths[2])
        return cls(mean, np.full(count, deviation), paths[0], paths[1], correlations)

    def sample(self, random: Generator, count: int) -> Doubles:
        steps = random.standard_normal((count, len(self.mean)))
        if self.correlations:
            steps = steps @ self.correlations.root
        return self.mean + self.deviations * steps

    def whitened(self, steps: Doubles) -> Doubles:
        scaled = steps / self.deviations
        return scaled @ self.correlations.inverse_root if self.correlations else scaled

    def update(self, ranked: Doubles) -> None:
        """From a generation, the best first. Its points need not be samples of this very one."""
        count = len(self.mean)
        constants = constants_of(count, len(ranked))
        steps = ranked - self.mean
        white = self.whitened(steps)
        # Too long a step, as rounding or an outside point gives, would wreck the shape.
        lengths = np.maximum(np.sqrt((white**2).sum(axis=1, keepdims=True)), 1e-9)
        shortening = np.minimum((math.sqrt(count) + 2 * count / (count + 2)) / lengths, 1)
        is_parent = constants.parents[:, np.newaxis] > 0
        white = white * np.where(is_parent, shortening, math.sqrt(count) / lengths)
        shift = constants.parents @ (steps * shortening)
        self.mean = self.mean + shift

        weight = math.sqrt(constants.effective)
        self.step_path.extend(weight * (constants.parents @ white), constants.step_path)
        squares, variance = self.step_path.vector @ self.step_path.vector, self.step_path.variance
        is_steady = bool(squares < (2 + 4 / (count + 1)) * count * variance)
        expected = math.sqrt(count) * (1 - 1 / (4 * count) + 1 / (21 * count**2))
        excess = math.sqrt(squares) / expected - math.sqrt(variance)
        growth = math.exp(min(constants.step_path / constants.damping * excess, 1))

        rates, path = constants.scales, self.scale_path
        path.extend(weight * shift / self.deviations, rates.path, is_steady)
        change = rates.rank_one * (self._white_path(path) ** 2 - path.variance)
        change += rates.rank_mu * (rates.weights @ (white**2 - 1))
        if known := self.correlations:
            known.path.extend(
                weight * shift / self.deviations, constants.correlations.path, is_steady
            )
            change /= max(known.condition - 1, 1)  # Strong correlations are easily upset.
            self._learn_correlations(known, constants.correlations, white)
        self.deviations = self.deviations * growth
        self.stretch(np.exp(np.clip(change / 2, -1, 1)))

    def stretch(self, factors: Doubles) -> None:
        """Paths are measured in deviations, and must keep their direction."""
        self.deviations = self.deviations * factors
        self.scale_path.vector /= factors
        if self.correlations:
            self.correlations.path.vector /= factors

    def _white_path(self, path: Path) -> Doubles:
        return path.vector @ self.correlations.inverse_root if self.correlations else path.vector

    def _learn_correlations(self, known: Correlations, rates: Rates, white: Doubles) -> None:
        count, path = len(self.mean), self._white_path(known.path)
        identity = np.eye(count)
        known.pending = (
            known.pending
            + rates.rank_one * np.outer(path, path)
            + rates.rank_mu * (white.T * rates.weights) @ white
            - (rates.rank_one * known.path.variance + rates.rank_mu * rates.weights.sum())
            * identity
        )
        known.age += float(rates.rank_one + rates.rank_mu)
        if known.age * count < 1 / 2 and count > 20:  # A decomposition takes count^3 steps.
            return
        lowest = np.linalg.eigvalsh(known.pending)[0]
        kept = 0.75 / max(-lowest, 0.75)  # so that the matrix stays positive definite
        matrix = known.root @ (identity + kept * known.pending) @ known.root
        scales = np.sqrt(np.diag(matrix))
        self.stretch(scales)
        values, vectors = np.linalg.eigh(matrix / np.outer(scales, scales))
        roots = np.sqrt(np.maximum(values, LEAST_EIGENVALUE))
        known.root, known.inverse_root = (
            (vectors * roots) @ vectors.T,
            (vectors / roots) @ vectors.T,
        )
        known.pending, known.condition, known.age = 0 * identity, float(roots[-1] / roots[0]), 0.0
