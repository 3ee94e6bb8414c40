"""Gives lanes a candidate's fitness, and never pays for the same one twice."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ltga.core.evaluator import Answer
from ltga.core.limits import MAX_EXACT_INTEGER
from ltga.core.result import StopReason
from ltga.core.trials.entry import Entry
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import Fitness, Individual, rejection
from ltga.engine.fitness.candidates import all_candidates
from ltga.engine.fitness.external.cache import CAPACITY, Cache, key_of
from ltga.engine.fitness.external.window import Window
from ltga.engine.kernels.arrays import Bytes, Doubles

SWEEP_AFTER_REPEATS = 256
SWEEP_WHEN_CUT_OFF = 4096  # repeats; constraints may leave no way to the other candidates
STALL_AFTER_REPEATS = 500_000


class Oracle:
    def __init__(self, context: Context, window: Window) -> None:
        self.repeats = 0  # cache hits and rejections since the last evaluation
        self._context, self._ledger, self._window = context, context.ledger, window
        self._cache = Cache()
        self._out: set[bytes] = set()
        self._rejected = Cache()
        codec = context.variables.codec
        # The number of distinct, valid candidates, where it is small and known.
        self._is_restricted = bool(context.constraints or codec.conditions)
        self._space = None if self._is_restricted else _count_candidates(codec.counts)
        self._is_plain = context.variables.are_lists and not context.constraints
        self._sweep: Iterator[Bytes] | None = None
        self.seen = window.seen
        window.on_unasked = self._learn

    @property
    def next_id(self) -> int | None:
        """In the log. None during a streak of errors, which may yet be asked for again."""
        return None if self._window.streak.length else self._window.next_id

    def refill(self) -> None:
        """With the evaluations from before this search, or from before its snapshot."""
        for candidate, fitness in self._window.past():
            self._learn(candidate, fitness)

    def reset(self) -> None:
        """Forgets what a snapshot and the log do not hold."""
        self.repeats = 0

    def fitness(self, solution: Bytes) -> Fitness:
        if not self._is_plain:
            solution = self._context.variables.canonical(solution)
            if rejected := self._rejection(solution):
                self._note_repeat()
                return rejected
        return self._fitness_of_valid(solution)

    def _fitness_of_valid(self, solution: Bytes) -> Fitness:
        key = key_of(solution.tobytes())
        while key in self._out:
            self._context.turns.await_turn()
        if (known := self._cache.get(key)) is None:
            return self._evaluate(key, solution)
        self._note_repeat()
        return known

    def remember(self, known: Individual) -> bool:
        """Whether the user's word on this fitness is taken."""
        if self._rejection(known.solution):
            return False
        self._learn(known.solution.tobytes(), known.fitness)
        stated = Answer(known.fitness.value * self._context.sign, -known.fitness.feasibility)
        self.seen.add(Entry(-1, known.solution.tobytes(), stated))
        return True

    def salvage(self) -> None:
        self._window.salvage()

    def _learn(self, candidate: bytes, fitness: Fitness) -> None:
        self._cache.put(key_of(candidate), fitness)
        if fitness > self._ledger.best_fitness:
            self._ledger.offer(np.frombuffer(candidate, np.uint8), fitness)

    def _rejection(self, solution: Bytes) -> Fitness | None:
        if not (constraints := self._context.constraints):
            return None
        key = key_of(solution.tobytes())
        rejected = self._rejected.get(key)
        if rejected or self._cache.get(key):
            return rejected
        if violation := float(constraints.violations(solution[np.newaxis])[0]):
            self._rejected.put(key, rejected := rejection(violation))
        return rejected

    def _note_repeat(self) -> None:
        self.repeats += 1
        if self._sweep or self.repeats % SWEEP_AFTER_REPEATS == 0:
            self._break_repetition()

    def _evaluate_if_new(self, solution: Bytes) -> None:
        key = key_of(solution.tobytes())
        if key not in self._out and self._cache.get(key) is None:
            self._evaluate(key, solution)

    def _evaluate(self, key: bytes, solution: Bytes) -> Fitness:
        self._out.add(key)
        try:
            fitness = self._window.evaluate(solution)
        finally:
            self._out.remove(key)
        self.repeats = 0
        self._cache.put(key, fitness)
        if fitness > self._ledger.best_fitness:
            self._ledger.offer(solution, fitness)
        if self._space and len(self._cache) == self._space:
            self._stop_with_all_seen()
        return fitness

    def _stop_with_all_seen(self) -> None:
        """Past 2^53, different integers have become one double, so the best may not be."""
        is_rounded = MAX_EXACT_INTEGER < max(map(abs, self._ledger.best_fitness)) < math.inf
        self._ledger.stop(StopReason.STALLED if is_rounded else StopReason.EXHAUSTED)

    def _break_repetition(self) -> None:
        """A search that only repeats itself finishes off a small space, or else gives up."""
        self._context.clock.poll()
        if self._is_restricted and self._candidates is not None:
            self._space = len(self._candidates)
        is_cut_off = self._is_restricted and self.repeats >= SWEEP_WHEN_CUT_OFF
        is_due = self._space and (is_cut_off or 2 * len(self._cache) >= self._space)
        if (is_due or self._sweep) and self._candidates is not None:
            self._sweep = self._sweep or iter(self._candidates)
            for candidate in self._sweep:
                self._evaluate_if_new(candidate)
            while self._out:
                self._context.turns.await_turn()
            self._stop_with_all_seen()
        elif self.repeats >= STALL_AFTER_REPEATS:
            self._ledger.stop(StopReason.STALLED)
        self._ledger.check()

    @cached_property
    def _candidates(self) -> Bytes | None:
        return all_candidates(self._context, CAPACITY)


def _count_candidates(counts: Doubles) -> int | None:
    """None if there are more than the cache is sure to hold."""
    if np.log2(counts).sum() > math.log2(CAPACITY):
        return None
    return int(counts.prod())
