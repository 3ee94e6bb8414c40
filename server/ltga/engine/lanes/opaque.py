"""Lanes for a function that gives whole evaluations and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from ltga.engine.compiled import CompiledFunction
from ltga.engine.external.oracle import Oracle
from ltga.engine.individual import FAILED, Cohort, Individual
from ltga.engine.kernels.arrays import Bytes, Doubles, Indices, Longs, blank
from ltga.engine.lanes.lane import Lane, Track
from ltga.engine.linkage.tree import Masks
from ltga.engine.moves import climb, mix
from ltga.engine.moves.opaque import BEST, KEPT, OPAQUE_STATE, TRIED, OpaqueDraft

LONGEST_SLICE = 4096
CACHE_HITS_PER_EVALUATION = 16  # Hits cost a little, or a tactic that only repeats would rule.


class OpaqueLane(Lane[OpaqueDraft]):
    def evaluate(self, solution: Bytes) -> Individual:
        self.draft.solution[:] = solution
        self.perform(climb.evaluate)
        return self.take()

    def evaluate_each(self, cohort: Cohort) -> None:
        self._work_through(climb.evaluate_each, cohort)

    def hold(self, individual: Individual) -> None:
        self.draft.solution[:], self.draft.fitness[KEPT] = individual

    def take(self) -> Individual:
        return Individual(self.draft.solution.copy(), tuple(self.draft.fitness[KEPT].tolist()))

    def climb(self) -> None:
        self.perform(climb.climb, self.scratch)

    def climb_steepest(self, cohort: Cohort) -> None:
        self._work_through(climb.climb_steepest, cohort)

    def absorb(self, masks: Masks, donors: Bytes) -> bool:
        return self.perform(mix.donate, masks, donors, True)

    @cached_property
    def scratch(self) -> Indices:
        return np.empty(len(self.track.sizes), np.uint32)

    def _blank_draft(self, integers: Longs, reals: Doubles) -> OpaqueDraft:
        sizes, state = self.track.sizes, blank(OPAQUE_STATE)
        state["sign"] = self.track.sign
        solution, previous, best = np.zeros((3, len(sizes)), np.uint8)
        return OpaqueDraft(
            self.meter,
            self.track.watch.pulse,
            state,
            sizes,
            solution,
            np.empty(len(sizes), np.uint32),
            previous,
            np.array([FAILED, FAILED, FAILED, self.ledger.limits.goal]),
            best,
            integers,
            reals,
        )

    def _slice_evaluations(self) -> int:
        # Short at first, so that updates keep up with a slow function.
        return min(1 + self.ledger.evaluations // 4, LONGEST_SLICE)


class CompiledLane(OpaqueLane):
    def __init__(self, track: Track, function: CompiledFunction) -> None:
        self._function = function
        self._error = ""
        super().__init__(track)

    def _make_draft(self) -> OpaqueDraft:
        draft = self._blank_draft(self._function.integers, self._function.reals)

        def explain_failure() -> None:
            draft.state["ask"] = 0
            self._error = self._function.explain(draft.solution)

        draft.state["function"] = self._function.address
        draft.state["ask"] = self._callback(explain_failure)
        return draft

    def _offer_best(self) -> None:
        for draft in self.drafts:
            self.records += self.ledger.offer(draft.best, tuple(draft.fitness[BEST].tolist()))
            draft.fitness[BEST] = self.ledger.best_fitness
        self.ledger.error = self.ledger.error or self._error


class ExternalLane(OpaqueLane):
    """Its turn passes at each evaluation, and the oracle keeps the books."""

    def __init__(self, track: Track, oracle: Oracle) -> None:
        self._oracle = oracle
        self._is_wishing = False
        super().__init__(track)
        self._wish = self._callback(lambda: oracle.wishes.append(self.draft.solution.tobytes()))

    @property
    def largest_cohort(self) -> int:
        return 1  # or some lanes would have nothing to ask while the others finish theirs

    @contextmanager
    def wishing(self) -> Iterator[None]:
        """Meanwhile, lanes that do not wish put this one's wishes before their own work."""
        self._is_wishing, self.draft.state["wish"] = True, self._wish
        yield
        self._is_wishing, self.draft.state["wish"] = False, 0

    def _make_draft(self) -> OpaqueDraft:
        draft = self._blank_draft(np.empty(0, np.int64), np.empty(0))
        oracle, solution, tried = self._oracle, draft.solution, draft.fitness[TRIED].data
        ledger, hit_effort = self.ledger, max(len(solution) // CACHE_HITS_PER_EVALUATION, 1)

        def ask() -> None:
            if oracle.wishes and not self._is_wishing:
                oracle.grant_wishes()
            tried[0], tried[1] = fitness = oracle.fitness(solution)
            if fitness is ledger.best_fitness and not oracle.repeats:
                self.records += 1
            self.effort += hit_effort if oracle.repeats else len(solution)

        draft.state["ask"] = self._callback(ask)
        return draft

    def _offer_best(self) -> None:
        pass

    @contextmanager
    def out_of_turn(self) -> Iterator[None]:
        yield

    def _begin_slice(self) -> None:
        self.ledger.check()

    def _end_slice(self) -> None:
        self.settle()
