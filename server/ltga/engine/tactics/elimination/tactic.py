"""Solves the problem outright, if that costs little beside what the run has spent so far."""

from typing import Self

import numpy as np

from ltga.core.result import StopReason
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.elimination.plan import find_plan, room_for_plan
from ltga.engine.tactics.elimination.tables import ENTRIES_PER_TICK, Tables, eliminate
from ltga.engine.tactics.tactic import AT_ONCE, SharedState, Tactic

# At first, a plan may cost about as much as the first anneal, which vectors make far cheaper.
ENTRIES_PER_VARIABLE, QUADRATIC_ENTRIES_PER_VARIABLE = 4096, 128
ANY_PROBLEM_ENTRIES = 2**25
MOST_ENTRIES = 2**31 + 2**25
RETRY_GROWTH = 32


class Elimination(Tactic):
    is_quadratic: bool = False
    tried: int = 0  # the most table entries that a plan was allowed

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        objective = search.objective
        return cls(is_quadratic=objective.couplings is not None) if objective else None

    def weight(self, search: Search) -> float:
        affordable = self._affordable(search)
        is_due = affordable >= min(self.tried * RETRY_GROWTH, most_entries(len(search.sizes)))
        return AT_ONCE if is_due and affordable > self.tried else 0.0

    def step(self, search: Search, lane: TermLane, shared: SharedState) -> None:
        if not self.tried:  # Something decent, should planning outlast the budget.
            assert search.ledger.tally.best
            self.tried = self._affordable(search)
            lane.hold(search.ledger.tally.best)
            lane.climb()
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

    def review(self, search: Search) -> None:
        """Stops once every term is at its best, such as when every clause is satisfied."""
        objective, ledger = search.objective, search.ledger
        assert objective
        if objective.best_score >= objective.bound and objective.vouches_for(ledger.best_fitness):
            ledger.stop(StopReason.EXHAUSTED)

    def _affordable(self, search: Search) -> int:
        variables = len(search.sizes)
        earned = 4 * ENTRIES_PER_TICK * search.ledger.tally.ticks
        first = QUADRATIC_ENTRIES_PER_VARIABLE if self.is_quadratic else ENTRIES_PER_VARIABLE
        return min(first * variables + earned, most_entries(variables))


def most_entries(variables: int) -> int:
    return min(ANY_PROBLEM_ENTRIES + ENTRIES_PER_VARIABLE * variables, MOST_ENTRIES)
