"""Proposes the candidate with the greatest expected improvement, times its chance to be feasible.

See Jones, Schonlau and Welch (1998), and for the second model Gelbart, Snoek and Adams (2014).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ltga.core.codec import Codec
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import Cohort
from ltga.engine.kernels.arrays import Bytes, Doubles, Longs
from ltga.engine.model.gaussian.process import Process
from ltga.engine.model.gaussian.sampling import mutants
from ltga.engine.model.gaussian.scores import quantiles_of, scores

# Far from all evaluations, the model expects a score this many deviations below their mean.
PESSIMISM = 1.8
# A fit to few points is too sure of itself. Its doubt is widened, the more as the best ages.
BOLDNESS, STALE_BOLDNESS, STALE_AFTER = 1.5, 1.9, 50
GREEDY_EVERY, GREEDY_BOLDNESS = 3, 0.5  # Some proposals refine instead, in case the peak is narrow.
FEASIBLE, INFEASIBLE = 1.5, -0.5  # targets, so that the unknown counts as likely infeasible
UNDECIDED = (FEASIBLE + INFEASIBLE) / 2
CAUTION = 1.4  # sharpens the chance to be feasible
PARENTS, LEADERS, KEPT = 16, 3, 12
FIRST_MUTANTS, LATER_MUTANTS, LATER_ROUNDS = 96, 48, 2
MOST_PENDING = 128  # that are allowed for

Gain = Callable[[Doubles], Doubles]  # of each candidate, by its coordinates


class Pending(NamedTuple):
    total: int
    points: Doubles  # of the latest
    feasible: Doubles  # those of them that are likely to be


@dataclass
class Proposer:
    quality: Process  # of the candidates that did not fail
    feasibility: Process  # of all
    runners_up: Bytes  # of the last proposal

    @classmethod
    def over(cls, codec: Codec) -> Self:
        return cls(Process.over(codec), Process.over(codec), np.empty((0, codec.width), np.uint8))

    def propose(
        self, context: Context, seen: Cohort, pending: list[bytes], random: np.random.Generator
    ) -> Bytes | None:
        """A new candidate that meets the known constraints, or None if it finds none.

        `seen` begins as in the last call, and has an answer that is no failure.
        """
        codec = context.variables.codec
        taken = set(_keys(seen.solutions))
        promise = self._promise(codec, seen, [row for row in pending if row not in taken], random)
        taken.update(pending)
        parents = seen.solutions[self._parents(seen, random)]
        picks = (random.random(FIRST_MUTANTS) ** 2 * len(parents)).astype(np.int64)
        rows = np.concatenate([self.runners_up, mutants(codec, parents[picks], random)])
        kept, promises = rows[:0], np.empty(0)
        for remaining in range(LATER_ROUNDS, -1, -1):
            new = _not_taken(rows, taken)
            if context.constraints:
                new = new[context.constraints.violations(new) == 0]
            kept = np.concatenate([kept, new])
            promises = np.concatenate([promises, promise(codec.coordinates(new))])
            order = np.argsort(-promises, kind="stable")[:KEPT]
            kept, promises = kept[order], promises[order]
            if remaining:
                leaders = kept[:LEADERS] if len(kept) else rows
                rows = mutants(codec, leaders[np.arange(LATER_MUTANTS) % len(leaders)], random)
        self.runners_up = kept[1:]
        return kept[0] if len(kept) else None

    def _parents(self, seen: Cohort, random: np.random.Generator) -> Longs:
        """The earlier have more mutants."""
        return best_first(seen)[:PARENTS]

    def _promise(
        self, codec: Codec, seen: Cohort, pending: list[bytes], random: np.random.Generator
    ) -> Gain:
        """Brings the models up to date. Gives the logarithm of what is to be maximised."""
        points, feasibility = codec.coordinates(seen.solutions), seen.fitness[:, 0]
        is_feasible = feasibility == 0 if (feasibility == 0).any() else np.isfinite(feasibility)
        if has_infeasible := not is_feasible.all():
            # A slight violation is all but undecided, which shows where the boundary runs.
            grades, depths = (
                np.full(len(points), FEASIBLE),
                quantiles_of(-feasibility[~is_feasible]),
            )
            grades[~is_feasible] = UNDECIDED + 2 * (INFEASIBLE - UNDECIDED) * depths
            self.feasibility.learn(points, grades)
        awaited = likely = points[:0]
        if pending:
            rows = np.frombuffer(b"".join(pending[-MOST_PENDING:]), np.uint8)
            awaited = likely = codec.coordinates(rows.reshape(-1, codec.width))
            if has_infeasible:
                likely = awaited[self.feasibility.predict(awaited).mean > UNDECIDED]
        gain = self._gain(points, seen, Pending(len(pending), awaited, likely), random)

        def promise(candidates: Doubles) -> Doubles:
            mean, deviation = self.feasibility.predict(candidates)
            chance = _normal_below(CAUTION * (mean - UNDECIDED) / deviation)
            return gain(candidates) + np.log(chance + 1e-12)

        return promise if has_infeasible else gain

    def _gain(
        self, points: Doubles, seen: Cohort, pending: Pending, random: np.random.Generator
    ) -> Gain:
        """The logarithm of the expected improvement."""
        feasibility, values = seen.fitness.T[:2]
        is_answered, is_feasible = np.isfinite(feasibility), feasibility == 0
        if not is_feasible.any():  # Until one is, the aim is to violate less.
            values, is_feasible = feasibility, is_answered
        self.quality.learn(points[is_answered], scores(values[is_answered]) + PESSIMISM)
        # The bar is what the model believes of the best, which a lucky draw does not raise.
        best = best_first(seen)[:PARENTS]
        rivals = np.concatenate([points[best[is_feasible[best]]], pending.feasible])
        bar, quality = (
            self.quality.predict(rivals).mean.max(),
            self.quality.expecting(pending.points),
        )
        boldness = np.interp(len(points) - best[0], (0, STALE_AFTER), (BOLDNESS, STALE_BOLDNESS))
        if (len(points) + pending.total) % GREEDY_EVERY == 0:
            boldness = GREEDY_BOLDNESS

        def gain(candidates: Doubles) -> Doubles:
            mean, deviation = quality.predict(candidates)
            return _log_expected_gain((mean - bar) / (boldness * deviation)) + np.log(deviation)

        return gain


def best_first(seen: Cohort) -> Longs:
    """Their places. Of equals, the earlier comes first."""
    places: Longs = np.lexsort(-seen.fitness.T[::-1])
    return places


def _keys(rows: Bytes) -> list[bytes]:
    keys: list[bytes] = np.ascontiguousarray(rows).view(f"V{rows.shape[1]}").ravel().tolist()
    return keys


def _not_taken(rows: Bytes, taken: set[bytes]) -> Bytes:
    """They are taken from now on."""
    new = [row for row in dict.fromkeys(_keys(rows)) if row not in taken]
    taken.update(new)
    return np.frombuffer(b"".join(new), np.uint8).reshape(-1, rows.shape[1])


def _normal_below(bounds: Doubles) -> Doubles:
    chances: Doubles = np.array(list(map(math.erfc, (-bounds / math.sqrt(2)).tolist()))) / 2
    return chances


def _log_expected_gain(leads: Doubles) -> Doubles:
    """Of a normal of deviation 1 over 0. Where that would underflow, it keeps only the order."""
    near = np.maximum(leads, -20.0)
    gain = near * _normal_below(near) + np.exp(-near * near / 2) / math.sqrt(2 * math.pi)
    logs: Doubles = np.log(gain) + (leads - near)
    return logs
