"""Solves the problem outright, if that costs little beside what the run has spent so far."""

from dataclasses import dataclass

import numpy as np

from ltga.core.result import StopReason
from ltga.engine.additive.elimination import ENTRIES_PER_TICK, Tables, eliminate
from ltga.engine.additive.elimination_plan import find_plan, room_for_plan
from ltga.engine.lanes.terms import TermLane
from ltga.engine.search import Search
from ltga.engine.tactics.commons import Commons
from ltga.engine.tactics.tactic import AT_ONCE, Tactic

# At first, a plan may cost about as much as the first anneal, which vectors make far cheaper.
ENTRIES_PER_VARIABLE, QUADRATIC_ENTRIES_PER_VARIABLE = 4096, 128
ANY_PROBLEM_ENTRIES = 2**25
MOST_ENTRIES = 2**31 + 2**25
RETRY_GROWTH = 32


@dataclass
class Eliminating(Tactic):
    is_quadratic: bool = False
    tried: int = 0  # the most table entries that a plan was allowed

    def weight(self, search: Search) -> float:
        affordable = self._affordable(search)
        is_due = affordable >= min(self.tried * RETRY_GROWTH, most_entries(len(search.sizes)))
        return AT_ONCE if is_due and affordable > self.tried else 0.0

    def step(self, search: Search, lane: TermLane, commons: Commons) -> None:
        self.tried = self._affordable(search)
        plan, scratch = room_for_plan(lane.objective.landscape)
        if not lane.perform(find_plan, plan, scratch, self.tried):
            return
        self.tried = MOST_ENTRIES
        solution = np.zeros(len(search.sizes), np.uint8)
        lane.perform(eliminate, plan, Tables.room_for(plan), solution)
        best = lane.evaluate(solution)
        search.ledger.offer(*best)
        if lane.objective.vouches_for(best.fitness):
            search.ledger.stop(StopReason.EXHAUSTED)

    def _affordable(self, search: Search) -> int:
        variables = len(search.sizes)
        earned = 4 * ENTRIES_PER_TICK * search.ledger.tally.ticks
        first = QUADRATIC_ENTRIES_PER_VARIABLE if self.is_quadratic else ENTRIES_PER_VARIABLE
        return min(first * variables + earned, most_entries(variables))


def most_entries(variables: int) -> int:
    return min(ANY_PROBLEM_ENTRIES + ENTRIES_PER_VARIABLE * variables, MOST_ENTRIES)


def stop_at_bound(search: Search, lane: TermLane) -> None:
    """Such as when every clause is satisfied."""
    objective = lane.objective
    if objective.best_score >= objective.bound and objective.vouches_for(
        search.ledger.best_fitness
    ):
        search.ledger.stop(StopReason.EXHAUSTED)
