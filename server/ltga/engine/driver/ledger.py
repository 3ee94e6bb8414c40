"""What a run has spent and found, and whether it must stop. All by counts, never by clocks."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ltga.core.result import StopReason
from ltga.engine.individual import FAILED, Fitness, Individual
from ltga.engine.kernels.arrays import Bytes

FIRST_FAILURES = 20
STALL_FACTOR = 3
UNLIMITED = 2**62


class Stop(BaseException):
    """Unwinds a lane, in its turn, once the ledger has a stop reason."""


@dataclass
class Tally:
    ticks: int = 0
    partial_evaluations: int = 0
    failed_evaluations: int = 0
    local_search_steps: int = 0
    recombinations: int = 0
    generations: int = 0
    best: Individual | None = None
    improved_at: int = 0  # ticks

    def evaluations(self, variables: int) -> int:
        return -(-self.ticks // variables)


@dataclass(frozen=True)
class Limits:
    evaluations: int | None = None
    generations: int | None = None
    goal: Fitness = (math.inf, math.inf)
    patience: int | None = None  # the fewest evaluations after which a run may stall


class Ledger:
    def __init__(self, variables: int, limits: Limits, tally: Tally) -> None:
        self.variables = variables
        self.limits = limits
        self.tally = tally
        self.budget = min((limits.evaluations or UNLIMITED) * variables, UNLIMITED)  # ticks
        self.reserved = 0  # ticks that lanes hold and may be spending
        self.has_run_short = False  # of budget for a lane's whole slice
        self.best_fitness = tally.best.fitness if tally.best else FAILED
        self.stop_reason: StopReason | None = None
        self.error = ""
        self.on_generation: Callable[[], None] = lambda: None
        self.on_improvement: Callable[[], None] = lambda: None

    @property
    def evaluations(self) -> int:
        return self.tally.evaluations(self.variables)

    def offer(self, solution: Bytes, fitness: Fitness) -> bool:
        """Whether it is the new best."""
        if fitness <= self.best_fitness:
            return False
        self.tally.best = Individual(solution.copy(), fitness)
        self.tally.improved_at, self.best_fitness = self.tally.ticks, fitness
        self.on_improvement()
        if fitness >= self.limits.goal:
            self.stop_reason = StopReason.TARGET
        return True

    def stop(self, reason: StopReason) -> None:
        self.stop_reason = self.stop_reason or reason

    def check(self) -> None:
        if self.stop_reason:
            raise Stop

    def check_limits(self) -> None:
        """Also for a run that resumes under other limits."""
        tally, limits = self.tally, self.limits
        if self.best_fitness >= limits.goal:
            self.stop(StopReason.TARGET)
        if limits.generations is not None and tally.generations >= limits.generations:
            self.stop(StopReason.MAX_GENERATIONS)
        if limits.patience is not None and tally.ticks >= max(
            limits.patience * self.variables, STALL_FACTOR * tally.improved_at
        ):
            self.stop(StopReason.STALLED)
        self.check()

    def end_generation(self) -> None:
        self.check()
        self.tally.generations += 1
        self.on_generation()
        self.check_limits()
