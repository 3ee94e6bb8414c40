"""One run of the evolution strategy, in coordinates, from its start until it gains no more.

While a fitted quadratic ranks new points as their evaluations do, its peak is tried, and it ranks
further generations at no cost.
"""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from ltga.core.scale import Scale
from ltga.engine.accounts.individual import FAILED, Fitness
from ltga.engine.kernels.arrays import Doubles
from ltga.engine.tactics.evolution.gaussian import Gaussian
from ltga.engine.tactics.evolution.quadratic import Quadratic, points_wanted

WIDEST, FINEST = 0.4, 1e-16  # deviations
MARGIN = 0.2  # the least deviation of a stepped variable, in steps (Marty et al., 2024)
TRUSTED = 0.85  # Kendall's tau of the quadratic's ranks, as in lq-CMA-ES
MOST_FREE_GENERATIONS = 8
SETTLED_GENERATIONS = 10
RESOLUTION = 1e-13  # of a fitness, relative to its size
HOPELESS = 100  # It is this many times further below the record than its generations are apart.


@dataclass
class Ascent:
    scale: Scale
    gaussian: Gaussian
    population: int
    answers: list[tuple[Fitness, Doubles]] = field(default_factory=list)  # of this generation
    best: Fitness = FAILED
    idle: int = 0  # generations since its last gain
    leaders: list[Fitness] = field(default_factory=list)  # of the latest generations
    median: Fitness = FAILED  # of the last
    archive: dict[bytes, float] = field(default_factory=dict)  # the latest feasible points' values
    quadratic: Quadratic | None = None
    free_generations: int = 0  # after each that is evaluated

    def ask(self, random: Generator) -> Doubles:
        points = self.gaussian.sample(random, self.population)
        if self.quadratic and self.free_generations and (peak := self.quadratic.peak()) is not None:
            points[-1] = np.clip(peak, 0, 1)
        return points

    def tell(self, point: Doubles, fitness: Fitness) -> None:
        self.answers.append((fitness, point))

    def advance(self, random: Generator) -> None:
        answers, self.answers = sorted(self.answers, key=lambda one: one[0], reverse=True), []
        fitness, points = [one for one, _ in answers], np.array([point for _, point in answers])
        self.idle = 0 if fitness[0] > self.best else self.idle + 1
        self.best, self.median = max(self.best, fitness[0]), fitness[len(fitness) // 2]
        self.leaders = [*self.leaders, fitness[0]][-SETTLED_GENERATIONS:]
        snapped = self.scale.snapped(points)
        self._update(points, snapped)
        self._judge_quadratic(snapped, fitness)
        self._fit_quadratic(snapped, fitness)
        if self.quadratic:
            for _ in range(self.free_generations):
                points = self.gaussian.sample(random, self.population)
                snapped = self.scale.snapped(points)
                order = np.argsort(-self.quadratic(snapped), kind="stable")
                self._update(points[order], snapped[order])

    def is_over(self, record: Fitness) -> bool:
        """`record` is the best of the whole search."""
        patience = 10 + 30 * len(self.gaussian.mean) // self.population  # as in Hansen's CMA-ES
        if self.idle > patience or self.gaussian.deviations.max() < FINEST:
            return True
        worst, best = min([self.median, *self.leaders]), max([self.median, *self.leaders])
        if len(self.leaders) < SETTLED_GENERATIONS or worst.feasibility < 0:
            return False
        negligible = max(RESOLUTION * abs(best.value), (record.value - best.value) / HOPELESS)
        return best.value - worst.value <= negligible

    def _update(self, ranked: Doubles, snapped: Doubles) -> None:
        gaussian, scale = self.gaussian, self.scale
        # A step to another value counts as a step to its middle, so that the mean can follow.
        has_stepped = scale.is_stepped & (snapped != scale.snapped(gaussian.mean[np.newaxis]))
        points = np.where(has_stepped, snapped, ranked)
        # Beyond a bound nothing changes, so only a handicap in rank keeps the mean from drifting.
        beyond = (points - np.clip(points, *self._ends)) / gaussian.deviations
        ranks = np.arange(len(points)) + len(points) * (beyond**2).mean(axis=1)
        gaussian.update(points[np.argsort(ranks, kind="stable")])
        inside = np.clip(gaussian.mean, *self._ends)
        gaussian.mean = np.where(scale.is_stepped, inside, gaussian.mean)
        least = MARGIN * scale.spacing(inside[np.newaxis])[0] + FINEST / 10
        gaussian.stretch(np.clip(gaussian.deviations, least, WIDEST) / gaussian.deviations)

    @cached_property
    def _ends(self) -> Doubles:
        """The coordinates of the lowest values, and of the highest."""
        return self.scale.coordinates(np.array([self.scale.first, self.scale.last]))

    def _judge_quadratic(self, ranked: Doubles, fitness: list[Fitness]) -> None:
        if not self.quadratic:
            return
        predicted = self.quadratic(ranked)
        ranks = np.cumsum([0, *(better > worse for better, worse in pairwise(fitness))])
        is_better = ranks[:, np.newaxis] < ranks
        agreements = np.sign(predicted[:, np.newaxis] - predicted)[is_better]
        if len(agreements) and agreements.mean() >= TRUSTED:
            self.free_generations = min(2 * self.free_generations + 1, MOST_FREE_GENERATIONS)
        else:
            self.free_generations //= 2

    def _fit_quadratic(self, ranked: Doubles, fitness: list[Fitness]) -> None:
        if not (wanted := points_wanted(ranked.shape[1])):
            return
        for point, (feasibility, value) in zip(ranked[::-1], fitness[::-1], strict=True):
            if feasibility == 0:
                self.archive.pop(point.tobytes(), None)
                self.archive[point.tobytes()] = value
        self.archive = dict(list(self.archive.items())[-wanted:])
        points = np.frombuffer(b"".join(self.archive)).reshape(-1, ranked.shape[1])
        values = np.array(list(self.archive.values()))
        self.quadratic = Quadratic.fitted(points, values, self.gaussian)
