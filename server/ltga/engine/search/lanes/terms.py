"""Lanes for a problem whose terms are known."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import Cohort, Individual
from ltga.engine.fitness.terms.landscape import Landscape
from ltga.engine.fitness.terms.objective import HIGHEST_SCORE, LOWEST_SCORE, Objective
from ltga.engine.kernels.arrays import Bytes, Longs
from ltga.engine.linkage.tree import Masks
from ltga.engine.search.drafts.terms import TermDraft, TermState, score_each, score_whole
from ltga.engine.search.lanes.lane import Lane
from ltga.engine.search.moves import climb_terms, mix_terms

SLICE_TICKS = 2**18


class TermLane(Lane[TermDraft]):
    def __init__(self, context: Context, objective: Objective) -> None:
        self.objective = objective
        super().__init__(context)

    def evaluate(self, solution: Bytes) -> Individual:
        self.perform(score_whole, solution)
        return self.take()

    def evaluate_each(self, cohort: Cohort) -> None:
        self._work_through(score_each, cohort)

    def hold(self, individual: Individual) -> None:
        self.perform(score_whole, individual.solution)

    def reset(self, seed: int) -> None:
        super().reset(seed)
        self.objective.best_score = LOWEST_SCORE
        for draft in self.drafts:
            draft.state.kept = draft.state.offered = LOWEST_SCORE

    def take(self) -> Individual:
        solution = self.draft.solution.copy()
        return Individual(solution, self.objective.fitness(solution))

    def climb(self) -> None:
        self.perform(climb_terms.climb)

    def climb_steepest(self, cohort: Cohort) -> None:
        self._work_through(climb_terms.climb_steepest, cohort, self._gains)

    def absorb(self, masks: Masks, donors: Bytes) -> bool:
        return self.perform(mix_terms.donate_and_repair, masks, donors, self.objective.mirrored)

    def partition_crossover(self, donors: Bytes) -> None:
        self.perform(mix_terms.partition_crossover, donors, self.objective.mirrored)

    def side_draft(self, landscape: Landscape) -> TermDraft:
        """On other scores, so nothing that it finds is offered as the best."""
        draft = self._make_draft()._replace(landscape=landscape)
        draft.state.goal = HIGHEST_SCORE
        return draft

    @cached_property
    def _gains(self) -> Longs:
        return np.empty(len(self.context.sizes), np.int64)

    def _work_through(self, kernel: Callable[..., None], cohort: Cohort, *arguments: Any) -> None:
        super()._work_through(kernel, cohort, *arguments)
        cohort.fitness[:] = self.objective.fitness_of_each(cohort.solutions)

    def _make_draft(self) -> TermDraft:
        landscape, count = self.objective.landscape, len(self.context.sizes)
        state = TermState()
        state.kept = state.offered = LOWEST_SCORE
        state.goal = self.objective.score_near(self.ledger.limits.goal)
        return TermDraft(
            self.meter,
            self.context.clock.poller,
            state,
            landscape,
            np.zeros(count, np.uint8),
            np.empty(len(landscape.bases), np.int32),
            np.empty(2 * count, np.uint32),
            np.empty(2 * count, np.uint8),
            np.empty(count + 1, np.uint32),
            np.zeros(count, np.uint8),
            np.zeros(len(landscape.pairs), np.int64),
        )

    def _offer_best(self) -> None:
        for draft in self.drafts:
            changes, kept = draft.state.changes, draft.state.kept
            if kept > self.objective.best_score:
                solution = draft.solution.copy()
                # A trial may be under way; the earliest value of each variable is written last.
                solution[draft.changed[:changes][::-1]] = draft.previous[:changes][::-1]
                self.objective.best_score, self.objective.best_solution = kept, solution
                self.improvements += self.ledger.offer(solution, self.objective.fitness(solution))
            draft.state.offered = self.objective.best_score

    def _slice_evaluations(self) -> int:
        return max(SLICE_TICKS // len(self.context.sizes), 4)
