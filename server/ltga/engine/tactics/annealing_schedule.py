"""Sets the temperatures of an anneal, and how much a broken constraint costs in it."""

from dataclasses import dataclass

import numpy as np

from ltga.engine.fitness.terms.quadratic import Replicas
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.search.drafts.terms import TermDraft, score_whole
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.moves.anneal import (
    NOISE,
    Cooling,
    anneal,
    anneal_replicas,
    replica_buffers,
    typical_loss,
)
from ltga.engine.search.moves.climb_terms import climb

HOT, COLD = 0.28, 0.09  # as shares of what a move typically loses at a local optimum
FEWEST_SWEEPS = 8
REPLICA_SWEEPS_PER_PASS = 16  # They take about as long as one pass of partial evaluations.
STRICTER, LAXER = 1.6, 1.25


@dataclass
class AnnealingSchedule:
    loss: float = 0.0
    strictness: float = 2.0  # what the least violation costs, in typical term values

    def anneal(self, lane: TermLane, sweeps: int) -> None:
        """From what the lane holds to a local optimum, the best parts of all that was found."""
        objective = lane.objective
        if objective.is_constrained:
            # At their full penalty constraints are walls, which no temperature gets over.
            landscape, replicas = objective.relaxed(self.strictness)
            draft = lane.side_draft(landscape)
            lane.perform(score_whole, lane.draft.solution, draft=draft)
            outcomes = _anneal(lane, draft, replicas, _measure_loss(lane, draft), sweeps)
            is_feasible = objective.fitness(outcomes[0]).feasibility == 0
            self.strictness = objective.within_reach(
                self.strictness / LAXER if is_feasible else self.strictness * STRICTER
            )
        else:
            outcomes = _anneal(
                lane, lane.draft, objective.replicas, self.typical_loss(lane), sweeps
            )
        lane.partition_crossover(outcomes)
        lane.climb()

    def typical_loss(self, lane: TermLane) -> float:
        """Without constraints. The first call climbs from what the lane holds."""
        self.loss = self.loss or _measure_loss(lane, lane.draft)
        return self.loss


def sweeps_for(lane: TermLane, effort: float) -> int:
    speed = 1 if lane.objective.couplings is None else REPLICA_SWEEPS_PER_PASS
    return max(int(effort * speed / len(lane.draft.solution)), FEWEST_SWEEPS)


def annealed_replicas(lane: TermLane, replicas: Replicas, cooling: Cooling, start: Bytes) -> Bytes:
    """A row for each."""
    count = len(start)
    work, outcomes = replica_buffers(count)
    outcomes[0] = start
    lane.perform(anneal_replicas, replicas, cooling, NOISE, work, outcomes)
    lane.discount(cooling.sweeps * (count - count // REPLICA_SWEEPS_PER_PASS))
    return outcomes


def _measure_loss(lane: TermLane, draft: TermDraft) -> float:
    lane.perform(climb, draft=draft)
    return typical_loss(draft)


def _anneal(
    lane: TermLane, draft: TermDraft, replicas: Replicas | None, loss: float, sweeps: int
) -> Bytes:
    count, cooling = len(draft.solution), Cooling(loss * HOT, loss * COLD, sweeps)
    if replicas is None:
        outcomes = np.empty((1, count), np.uint8)
        lane.perform(anneal, cooling, NOISE, outcomes[0], draft=draft)
    else:
        outcomes = annealed_replicas(lane, replicas, cooling, draft.solution)
    return outcomes
