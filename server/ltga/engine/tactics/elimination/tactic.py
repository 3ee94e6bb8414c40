"""Solves the problem outright, if that costs little beside what the run has spent so far."""

from typing import Self

import numpy as np

from ltga.engine.accounts.individual import Individual
from ltga.engine.kernels.arrays import Longs
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.elimination.limbs import exact_scores, limb_bits
from ltga.engine.tactics.elimination.plan import EliminationPlan, find_plan, room_for_plan
from ltga.engine.tactics.elimination.tables import ENTRIES_PER_TICK, Tables, eliminate
from ltga.engine.tactics.tactic import AT_ONCE, SharedState, Tactic

# At first, a plan may cost about as much as the first anneal, which vectors make far cheaper.
ENTRIES_PER_VARIABLE, QUADRATIC_ENTRIES_PER_VARIABLE = 4096, 128
ANY_PROBLEM_ENTRIES = 2**25
MOST_ENTRIES = 2**31 + 2**25
RETRY_GROWTH = 32
MOST_WORDS = 2**28  # of memory, for a second elimination in exact arithmetic


class Elimination(Tactic):
    is_quadratic: bool = False
    tried: int = 0  # the most table entries that a plan was allowed

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        objective = search.objective
        if not objective or objective.has_matrix:
            return None
        return cls(is_quadratic=objective.couplings is not None)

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
        objective, ledger = lane.objective, search.ledger
        best, margin = _optimum(lane, plan, objective.landscape.scores[np.newaxis])
        # Rounding moves the difference of two solutions by at most one for each term.
        is_clear = objective.scoring.has_exact_violations and margin > len(lane.draft.picks)
        if not (is_clear or objective.scoring.is_exact or ledger.limits.tolerates_rounding):
            ledger.check()
            words = len(objective.landscape.scores) + plan.totals.pool + plan.totals.largest
            if (scores := exact_scores(objective, MOST_WORDS // words)) is None:
                return
            best, _ = _optimum(lane, plan, scores)
        ledger.stop_at_optimum(best)

    def review(self, search: Search) -> None:
        """Stops once every term is at its best, such as when every clause is satisfied."""
        objective = search.objective
        assert objective
        if objective.is_at_bound:
            best = objective.best_solution
            search.ledger.stop_at_optimum(Individual(best, objective.fitness(best)))

    def _affordable(self, search: Search) -> int:
        variables = len(search.sizes)
        earned = 4 * ENTRIES_PER_TICK * search.ledger.tally.ticks
        first = QUADRATIC_ENTRIES_PER_VARIABLE if self.is_quadratic else ENTRIES_PER_VARIABLE
        return min(first * variables + earned, most_entries(variables))


def _optimum(lane: TermLane, plan: EliminationPlan, scores: Longs) -> tuple[Individual, int]:
    tables = Tables.room_for(plan, scores, limb_bits(len(lane.draft.picks)))
    solution = np.zeros(len(plan.order), np.uint8)
    margin = lane.perform(eliminate, plan, tables, solution)
    return lane.evaluate(solution), margin


def most_entries(variables: int) -> int:
    return min(ANY_PROBLEM_ENTRIES + ENTRIES_PER_VARIABLE * variables, MOST_ENTRIES)
