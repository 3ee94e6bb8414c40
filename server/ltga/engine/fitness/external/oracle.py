"""Gives lanes a candidate's fitness, and never pays for the same one twice."""

import itertools
import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from ltga.core.result import StopReason
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import Fitness, Individual
from ltga.engine.fitness.external.cache import CAPACITY, Cache, key_of
from ltga.engine.fitness.external.window import Window
from ltga.engine.kernels.arrays import Bytes, Ints

PREFETCHES_PER_LANE = 16
SWEEP_AFTER_REPEATS = 256
STALL_AFTER_REPEATS = 500_000


class Oracle:
    def __init__(self, context: Context, window: Window) -> None:
        self.repeats = 0  # cache hits since the last evaluation
        self._context, self._ledger, self._window = context, context.ledger, window
        self._cache = Cache()
        # Candidates that a lane expects to ask for. The newest are the most urgent.
        self.to_prefetch: deque[bytes] = deque(maxlen=PREFETCHES_PER_LANE * context.lanes)
        self._out: set[bytes] = set()
        self._space = _count_candidates(context.sizes)
        self._sweep: Iterator[tuple[int, ...]] | None = None

    def fitness(self, solution: Bytes) -> Fitness:
        key = key_of(solution.tobytes())
        while key in self._out:
            self._context.turns.await_turn()
        if (known := self._cache.get(key)) is None:
            return self._evaluate(key, solution)
        self.repeats += 1
        if self._sweep or self.repeats % SWEEP_AFTER_REPEATS == 0:
            self._break_repetition()
        return known

    def prefetch(self) -> None:
        while self.to_prefetch:
            self._evaluate_if_new(self.to_prefetch.pop())

    def remember(self, known: Individual) -> bool:
        """Whether the user's word on this fitness is taken."""
        self._cache.put(key_of(known.solution.tobytes()), known.fitness)
        self._ledger.offer(*known)
        return True

    def salvage(self) -> None:
        for solution, fitness in self._window.salvage():
            self._ledger.offer(solution, fitness)

    def _evaluate_if_new(self, candidate: bytes) -> None:
        key = key_of(candidate)
        if key not in self._out and self._cache.get(key) is None:
            self._evaluate(key, np.frombuffer(candidate, np.uint8))

    def _evaluate(self, key: bytes, solution: Bytes) -> Fitness:
        self._out.add(key)
        try:
            fitness = self._window.evaluate(solution)
        finally:
            self._out.remove(key)
        self.repeats = 0
        self._cache.put(key, fitness)
        self._ledger.offer(solution, fitness)
        if self._space and len(self._cache) == self._space:
            self._ledger.stop(StopReason.EXHAUSTED)
        return fitness

    def _break_repetition(self) -> None:
        """A search that only repeats itself finishes off a small space, or else gives up."""
        self._context.clock.poll()
        if self._space and 2 * len(self._cache) >= self._space:
            self._sweep = self._sweep or itertools.product(*map(range, self._context.sizes))
            for candidate in map(bytes, self._sweep):
                self._evaluate_if_new(candidate)
            while self._out:  # The last answer ends the run.
                self._context.turns.await_turn()
        elif self.repeats >= STALL_AFTER_REPEATS:
            self._ledger.stop(StopReason.STALLED)
        self._ledger.check()


def _count_candidates(sizes: Ints) -> int | None:
    """None if there are more than the cache is sure to hold."""
    if np.log2(sizes).sum() > math.log2(CAPACITY):
        return None
    return math.prod(sizes.tolist())
