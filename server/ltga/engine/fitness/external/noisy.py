"""An oracle for a noisy function. It draws again only where the noise could mislead."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import mean

import numpy as np

from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import FAILED, Fitness, Individual
from ltga.engine.accounts.ledger import Stop
from ltga.engine.fitness.external.cache import CAPACITY, key_of
from ltga.engine.fitness.external.oracle import Oracle
from ltga.engine.fitness.external.window import Window
from ltga.engine.kernels.arrays import Bytes

CONFIRMATIONS, TARGET_CONFIRMATIONS = 2, 20
SHORTEST_STAND = 25  # evaluations, or a sweep if more. Until then, progress beats certainty.
CLEAR_LEAD = 2.0  # times the noise
REDRAW_AFTER_REPEATS = 16  # cache hits in a row: the search has nothing new to ask
FINALISTS, SHORTLIST = 8, 64
FINAL_SHARE = 0.1  # of a run's seconds, for choosing and measuring the winner


def mean_of(draws: list[Fitness]) -> Fitness:
    succeeded = [draw for draw in draws if draw is not FAILED]
    if not succeeded:
        return FAILED
    return Fitness(*map(mean, zip(*succeeded, strict=True)))


def final_evaluations(evaluations: int) -> int:
    """A twentieth, and from 3 to 100 unless the run is tiny."""
    return min(max(evaluations // 20, 3), evaluations // 6, 100)


class NoisyOracle(Oracle):
    """Its cache holds the mean of each candidate's draws."""

    def __init__(self, context: Context, window: Window) -> None:
        super().__init__(context, window)
        self._counts: dict[bytes, int] = {}  # of those that were drawn more than once
        self._redraws = 0
        self._noise = 0.0  # the mean distance of a draw from those before it
        self._drawing: list[bytes] = []  # by lanes, which learn those answers themselves
        window.on_unasked = self._learn_unless_drawing

    def remember(self, known: Individual) -> bool:
        return False

    def measure_winner(self, evaluations: int) -> None:
        """Up to two thirds of these choose it by successive halving; the rest measure it afresh."""
        ledger = self._ledger
        if ledger.tally.best is None:
            return
        self._window.drain()
        evaluations = ledger.extend(evaluations)
        heats = 2 * evaluations // 3
        finalists = self._finalists()[: max(heats // 2, 1)]
        each_round = heats // max(math.ceil(math.log2(len(finalists))), 1)
        while len(finalists) > 1:
            entrants = finalists * (each_round // len(finalists))
            self._draw_all(entrants, [])
            evaluations -= len(entrants)
            finalists = sorted(finalists, key=self._standing)[len(finalists) // 2 :]
        draws: list[Fitness] = []
        try:
            self._draw_all(finalists * evaluations, draws)
        finally:
            if mean_of(draws) is not FAILED:
                ledger.restate_best(Individual(finalists[0], mean_of(draws)))

    def _fitness_of_valid(self, solution: Bytes) -> Fitness:
        key = key_of(solution.tobytes())
        while key in self._out:
            self._context.turns.await_turn()
        if self.repeats < REDRAW_AFTER_REPEATS and (known := self._cache.get(key)):
            self.repeats += 1
            return known
        with self._held(key):
            drawn = self._draw(solution)
            fitness = self._confirmed(solution, self._cache.get(key) or drawn, 0)
        self._ledger.offer(solution, fitness)
        self._check_leader()
        self.repeats = 0
        return fitness

    def _confirmed(self, solution: Bytes, fitness: Fitness, at_least: int) -> Fitness:
        """A fitness that may be a lucky one gives way to the mean of fresh draws."""
        draws: list[Fitness] = []
        try:
            while (
                len(draws) < at_least
                or (len(draws) < CONFIRMATIONS and self._leads_narrowly(fitness))
                or (len(draws) < TARGET_CONFIRMATIONS and fitness >= self._ledger.limits.goal)
            ):
                draws.append(self._draw(solution))
                fitness = mean_of(draws)
        except Stop:
            if self._ledger.tally.best is None:  # or the run would end with nothing
                self._ledger.restate_best(Individual(solution.copy(), fitness))
            raise
        return fitness

    def _leads_narrowly(self, fitness: Fitness) -> bool:
        best = self._ledger.best_fitness
        margin = Fitness(best.feasibility, best.value + CLEAR_LEAD * self._noise)
        is_narrow = fitness > best and (fitness <= margin or self._noise == math.inf)
        return is_narrow and self._has_leader_stood()

    def _has_leader_stood(self) -> bool:
        tally, variables = self._ledger.tally, self._ledger.variables
        return tally.ticks - tally.improved_at >= max(SHORTEST_STAND, variables) * variables

    def _check_leader(self) -> None:
        """One that has stood for a while on a single draw is measured afresh."""
        if self._has_leader_stood() and (leader := self._ledger.tally.best):
            key = key_of(leader.solution.tobytes())
            if key not in self._counts and key not in self._out:
                with self._held(key):
                    fitness = self._confirmed(*leader, CONFIRMATIONS)
                if self._ledger.tally.best is leader and fitness is not FAILED:
                    self._ledger.restate_best(Individual(leader.solution, fitness))

    def _learn(self, candidate: bytes, fitness: Fitness) -> None:
        """Unlike other oracles, it offers no single draw as the best."""
        key = key_of(candidate)
        if (known := self._cache.get(key) or FAILED) is FAILED:
            self._cache.put(key, fitness)
            return
        if len(self._counts) == CAPACITY:
            self._counts.clear()
        count = self._counts[key] = self._counts.get(key, 1) + (fitness is not FAILED)
        if fitness is not FAILED:
            parts = zip(known, fitness, strict=True)
            self._cache.put(
                key, Fitness(*(old + (new / count - old / count) for old, new in parts))
            )
            # Where the violation is noisy too, no lead is clear.
            is_steady = fitness.feasibility == known.feasibility and self._noise < math.inf
            self._redraws += 1
            change = (abs(fitness.value - known.value) - self._noise) / self._redraws
            self._noise = self._noise + change if is_steady else math.inf

    def _break_repetition(self) -> None:
        """Only constraints make it repeat for long, and nothing exhausts a noisy function."""
        self._context.clock.poll()
        self._ledger.check()

    def _finalists(self) -> list[Bytes]:
        """The leader, and then the best of those that have had a high draw."""
        assert self._ledger.tally.best
        leader, (rows, draws) = self._ledger.tally.best.solution, self.seen.since(0)
        highest = rows[np.lexsort(draws.T[::-1])[-SHORTLIST:]]
        others = [row for row in np.unique(highest, axis=0) if not np.array_equal(row, leader)]
        return [leader, *sorted(others, key=self._standing, reverse=True)][:FINALISTS]

    def _standing(self, solution: Bytes) -> Fitness:
        """Its mean, less about a standard error."""
        key = key_of(solution.tobytes())
        feasibility, value = self._cache.get(key) or FAILED
        error = self._noise / math.sqrt(self._counts.get(key, 1)) if self._noise < math.inf else 0
        return Fitness(feasibility, value - error)

    @contextmanager
    def _held(self, key: bytes) -> Iterator[None]:
        """Other lanes wait for this candidate's draws, and make none of their own."""
        self._out.add(key)
        try:
            yield
        finally:
            self._out.remove(key)

    def _draw(self, solution: Bytes) -> Fitness:
        self._drawing.append(candidate := solution.tobytes())
        try:
            fitness = self._window.evaluate(solution)
        finally:
            self._drawing.remove(candidate)
        self._learn(candidate, fitness)
        return fitness

    def _learn_unless_drawing(self, candidate: bytes, fitness: Fitness) -> None:
        """A study passes on every answer that it is told, and none may count twice."""
        if candidate not in self._drawing:
            self._learn(candidate, fitness)

    def _draw_all(self, solutions: list[Bytes], draws: list[Fitness]) -> None:
        remaining = iter(solutions)

        def draw_on() -> None:
            for solution in remaining:
                draws.append(self._draw(solution))

        self._context.turns.run([draw_on] * self._context.lanes)
