"""Proposes the candidate that is expected to add most to a front's hypervolume.

Each objective has a Gaussian process. The expectation is a mean over random rays, each with one
draw from those processes.
"""

from dataclasses import dataclass, field

import numpy as np

from ltga.core.pareto import layers, nondominated
from ltga.engine.accounts.individual import Cohort
from ltga.engine.accounts.rays import MARGIN, slopes_of
from ltga.engine.kernels.arrays import Doubles, Longs
from ltga.engine.model.gaussian.process import Process
from ltga.engine.model.gaussian.proposer import PARENTS, Gain, Pending, Proposer
from ltga.engine.model.gaussian.scores import scores

RAYS = 96
PESSIMISM = 1.3  # Far from all evaluations, a model expects so many deviations below their mean.
BOLDNESS = 2.5  # A fit to few points is too sure of itself, so its doubt is widened.
LEAST_SPAN = 0.5  # of a front, in deviations
SOFTNESS = 0.02  # of the volume; it ranks the candidates of which no draw gains


@dataclass
class FrontProposer(Proposer):
    """Until a candidate is feasible, it proposes as for one objective."""

    objectives: list[Process] = field(default_factory=list)

    def _parents(self, seen: Cohort, random: np.random.Generator) -> Longs:
        """The front in any order, and then the next best."""
        feasibility, depths = seen.fitness[:, 0], np.zeros(len(seen.fitness))
        if (is_feasible := feasibility == 0).any():
            depths[is_feasible] = layers(seen.fitness[is_feasible, 1:])
        order: Longs = np.lexsort([random.random(len(depths)), depths, -feasibility])
        return order[:PARENTS]

    def _gain(
        self, points: Doubles, seen: Cohort, pending: Pending, random: np.random.Generator
    ) -> Gain:
        is_answered, is_feasible = np.isfinite(seen.fitness[:, 0]), seen.fitness[:, 0] == 0
        if not is_feasible.any():
            return super()._gain(points, seen, pending, random)
        for process, values in zip(self.objectives, seen.fitness[is_answered, 1:].T, strict=True):
            process.learn(points[is_answered], scores(values) + PESSIMISM)
        # The front is what the models believe of the best, which a lucky draw does not raise.
        best = points[is_feasible][nondominated(seen.fitness[is_feasible, 1:])]
        rivals = np.concatenate([best, pending.feasible])
        front = np.array([process.predict(rivals).mean for process in self.objectives])
        spans = np.maximum(np.ptp(front, axis=1), LEAST_SPAN)[:, np.newaxis]
        corner = front.min(axis=1, keepdims=True) - MARGIN * spans
        slopes = (slopes_of(len(front), RAYS, random) / spans)[:, np.newaxis]
        errors = BOLDNESS * random.normal(size=slopes.shape)
        ahead = [process.expecting(pending.points) for process in self.objectives]

        def volumes(values: Doubles) -> Doubles:
            """By point, then ray. Behind the corner they are negative."""
            lengths = ((values - corner[..., np.newaxis]) * slopes).min(axis=0)
            signed: Doubles = lengths * np.abs(lengths) ** (len(front) - 1)
            return signed

        bars = volumes(front[..., np.newaxis]).max(axis=0)

        def gain(candidates: Doubles) -> Doubles:
            predictions = np.array([process.predict(candidates) for process in ahead])
            draws = predictions[:, 0, :, np.newaxis] + predictions[:, 1, :, np.newaxis] * errors
            leads = (volumes(draws) - bars) / (SOFTNESS * bars.mean())
            soft = np.where(leads > 0, leads + 1, 1 / (1 + np.abs(leads)) ** 3)
            logs: Doubles = np.log(soft.mean(axis=1) + 1e-300)
            return logs

        return gain
