"""Anneals for longer each time, and sends the outcome up the pyramid."""

from dataclasses import dataclass

import numpy as np

from ltga.engine.additive.anneal import (
    NOISE,
    Cooling,
    anneal,
    anneal_replicas,
    replica_buffers,
    typical_loss,
)
from ltga.engine.algorithms.pyramid import Pyramid
from ltga.engine.lanes.terms import TermLane
from ltga.engine.search import Search
from ltga.engine.tactics.tactic import Tactic

HOT, COLD = 0.33, 0.05  # as shares of what a move typically loses at a local optimum
GROWTH = 1.5
LONGEST_TICKS = 2**30


@dataclass
class Annealing(Tactic):
    sweeps: float = 64.0
    loss: float = 0.0

    def weight(self, search: Search) -> float:
        return 1.0

    def step(self, search: Search, lane: TermLane, pyramid: Pyramid) -> None:
        sweeps = int(self.sweeps)
        self.sweeps = max(self.sweeps, min(self.sweeps * GROWTH, LONGEST_TICKS / len(search.sizes)))
        search.fresh(lane)
        if not self.loss:
            lane.climb()
            self.loss = typical_loss(lane.draft, lane.objective.scoring.penalty)
        _anneal(lane, Cooling(self.loss * HOT, self.loss * COLD, sweeps))
        lane.climb()
        assert search.ledger.tally.best
        lane.cross(search.ledger.tally.best.solution[np.newaxis])
        pyramid.rise(search, lane)


def _anneal(lane: TermLane, cooling: Cooling) -> None:
    variables = len(lane.draft.solution)
    if (model := lane.objective.replicas) is None:
        outcomes = np.empty((1, variables), np.uint8)
        lane.perform(anneal, cooling, NOISE, outcomes[0])
    else:
        work, outcomes = replica_buffers(variables)
        lane.perform(anneal_replicas, model, cooling, NOISE, work, outcomes)
    lane.cross(outcomes)
