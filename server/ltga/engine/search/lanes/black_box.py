"""Lanes for a function that gives whole evaluations and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np

from ltga.core.evaluator import Answer
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import FAILED, Cohort, Fitness, Individual
from ltga.engine.accounts.ledger import FIRST_FAILURES
from ltga.engine.fitness.compiled import CompiledFunction
from ltga.engine.fitness.external.oracle import Oracle
from ltga.engine.kernels.arrays import Bytes, Doubles, Indices, Longs
from ltga.engine.linkage.tree import Masks
from ltga.engine.search.drafts.black_box import BEST, KEPT, TRIED, BlackBoxDraft, BlackBoxState
from ltga.engine.search.lanes.lane import Lane
from ltga.engine.search.moves import climb, mix

LONGEST_SLICE = 4096
SLOW_SECONDS = 1e-4  # for a call, beside which the memo costs little
CACHE_HITS_PER_EVALUATION = 16  # Free hits would give all effort to a tactic that only repeats.


class BlackBoxLane(Lane[BlackBoxDraft]):
    def evaluate(self, solution: Bytes) -> Individual:
        self.draft.solution[:] = solution
        self.perform(climb.evaluate)
        return self.take()

    def evaluate_each(self, cohort: Cohort) -> None:
        self._work_through(climb.evaluate_each, cohort)

    def hold(self, individual: Individual) -> None:
        self.draft.solution[:], self.draft.fitness[KEPT] = individual

    def take(self) -> Individual:
        return Individual(self.draft.solution.copy(), Fitness(*self.draft.fitness[KEPT].tolist()))

    def climb(self) -> None:
        self.perform(climb.climb, self.scratch)

    def climb_steepest(self, cohort: Cohort) -> None:
        self._work_through(climb.climb_steepest, cohort)

    def absorb(self, masks: Masks, donors: Bytes) -> bool:
        return self.perform(mix.donate, masks, donors, True)

    @cached_property
    def scratch(self) -> Indices:
        return np.empty(len(self.context.sizes), np.uint32)

    def _blank_draft(self, integers: Longs, reals: Doubles) -> BlackBoxDraft:
        sizes, state = self.context.sizes, BlackBoxState()
        state.sign = self.context.sign
        solution, previous, best = np.zeros((3, self.context.variables.width), np.uint8)
        return BlackBoxDraft(
            self.meter,
            self.context.clock.poller,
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


class CompiledLane(BlackBoxLane):
    def __init__(self, context: Context, function: CompiledFunction) -> None:
        self._function = function
        self._failures: list[Answer] = []  # that the ledger has yet to hear of
        self._explained = 0
        self._recalls: list[int] = []  # a callback for each draft
        super().__init__(context)

    def _make_draft(self) -> BlackBoxDraft:
        integers = self._function.integers(len(self.context.sizes))
        draft = self._blank_draft(integers, self._function.reals)

        def explain_failure() -> None:
            self._failures.append(answer := self._function.answer(draft.solution))
            self._explained += 1
            if not answer.error or self._explained >= FIRST_FAILURES:
                draft.state.ask = 0

        def recall() -> None:
            draft.fitness[TRIED] = self._function.memorized(draft.solution, integers)

        self._recalls.append(self._callback(recall))
        draft.state.function = self._function.code.address
        draft.state.ask = self._callback(explain_failure)
        return draft

    def _offer_best(self) -> None:
        for draft in self.drafts:
            best = Fitness(*draft.fitness[BEST].tolist())
            self.improvements += self.ledger.offer(draft.best, best)
            draft.fitness[BEST] = self.ledger.best_fitness
        while self._failures:
            self.ledger.explain_failure(self._failures.pop(0))

    def _begin_slice(self) -> None:
        if self._function.memo is not None:  # The clock steers nothing: the answers are the same.
            is_slow = self.context.clock.seconds > SLOW_SECONDS * self.ledger.evaluations
            for draft, recall in zip(self.drafts, self._recalls, strict=True):
                draft.state.recall = recall * is_slow
        super()._begin_slice()


class ExternalLane(BlackBoxLane):
    """Its turn passes at each evaluation, and the oracle keeps the books."""

    def __init__(self, context: Context, oracle: Oracle) -> None:
        self._oracle = oracle
        super().__init__(context)

    @property
    def largest_cohort(self) -> int:
        return 1  # or some lanes would have nothing to ask while the others finish theirs

    def reset(self, seed: int) -> None:
        super().reset(seed)
        self._oracle.reset()

    def _make_draft(self) -> BlackBoxDraft:
        draft = self._blank_draft(np.empty(0, np.int64), np.empty(0))
        oracle, solution, tried = self._oracle, draft.solution, draft.fitness[TRIED].data
        ledger, effort = self.ledger, len(draft.sizes)
        hit_effort = max(effort // CACHE_HITS_PER_EVALUATION, 1)

        def ask() -> None:
            tried[0], tried[1] = fitness = oracle.fitness(solution)
            if fitness is ledger.best_fitness and not oracle.repeats:
                self.improvements += 1
            self.effort += hit_effort if oracle.repeats else effort

        draft.state.ask = self._callback(ask)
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
