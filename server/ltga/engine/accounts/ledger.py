"""What a run has spent and found, and whether it must stop. All by counts, never by clocks."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ltga.core.evaluator import Answer
from ltga.core.result import StopReason
from ltga.engine.accounts.individual import FAILED, Fitness, Individual
from ltga.engine.accounts.meter import Meter
from ltga.engine.kernels.arrays import Bytes

FIRST_FAILURES = 20
STALL_FACTOR = 3
UNLIMITED = 2**62
_METERED = (
    "ticks",
    "partial_evaluations",
    "failed_evaluations",
    "local_search_steps",
    "recombinations",
)
NO_GOAL = Fitness(math.inf, math.inf)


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
    goal: Fitness = NO_GOAL
    patience: int | None = None  # the fewest evaluations after which a run may stall
    tolerates_rounding: bool = False  # An optimum of rounded terms may end the run.
    gives_up: bool = True  # on a function whose first evaluations all fail


class Ledger:
    """Others read its fields and its tally, and change them only through its methods."""

    def __init__(self, variables: int, limits: Limits, tally: Tally) -> None:
        self.variables = variables
        self.limits = limits
        self.tally = tally
        self.budget = min((limits.evaluations or UNLIMITED) * variables, UNLIMITED)  # ticks
        self._reserved = 0  # ticks that lanes hold and may be spending
        self.has_run_short = False  # of budget for a lane's whole slice
        self.best_fitness = tally.best.fitness if tally.best else FAILED
        self.stop_reason: StopReason | None = None
        self.error = ""  # why the latest failed evaluation did
        self.has_met_invalid = False  # The function has answered NaN, and so is not just broken.
        self._on_generation: Callable[[], None] = lambda: None
        self._on_improvement: Callable[[], None] = lambda: None

    @property
    def evaluations(self) -> int:
        return self.tally.evaluations(self.variables)

    @property
    def free(self) -> int:
        """Ticks of the budget that are neither spent nor reserved."""
        return self.budget - self.tally.ticks - self._reserved

    def reserve(self, wanted: int) -> int:
        """Holds up to so many ticks until `book`. With 0, wait for a lane to hand some back."""
        self.has_run_short |= self.free < wanted
        if self.free <= 0 and not self._reserved:
            self.stop(StopReason.MAX_EVALUATIONS)
        self.check()
        granted = max(min(self.free, wanted), 0)
        self._reserved += granted
        return granted

    def book(self, meter: Meter, reserved: int) -> None:
        """Moves a lane's counts into the tally, and ends its reservation."""
        for name in _METERED:
            if count := getattr(meter, name):
                setattr(self.tally, name, getattr(self.tally, name) + count)
                setattr(meter, name, 0)
        self._reserved -= reserved

    def count_evaluation(self, has_failed: bool) -> None:
        """Of an external function."""
        self.tally.ticks += self.variables
        self.tally.failed_evaluations += has_failed

    def explain_failure(self, answer: Answer) -> None:
        self.error = answer.cause
        self.has_met_invalid |= not answer.error

    def extend(self, evaluations: int) -> int:
        """Lets a run that has stopped make so many more, less those it has made past its limit."""
        if self.limits.evaluations:
            evaluations -= min(max(self.evaluations - self.limits.evaluations, 0), evaluations)
        self.stop_reason, self.budget = None, self.tally.ticks + evaluations * self.variables
        return evaluations

    def restate_best(self, best: Individual) -> None:
        """What is reported of a noisy function, whose best fitness is an estimate."""
        self.tally.best, self.best_fitness = best, best.fitness

    def notify(self, on_generation: Callable[[], None], on_improvement: Callable[[], None]) -> None:
        self._on_generation, self._on_improvement = on_generation, on_improvement

    def offer(self, solution: Bytes, fitness: Fitness) -> bool:
        """Whether it is the new best."""
        if fitness <= self.best_fitness:
            return False
        self.tally.best = Individual(solution.copy(), fitness)
        self.tally.improved_at, self.best_fitness = self.tally.ticks, fitness
        self._on_improvement()
        if fitness >= self.limits.goal:
            self.stop_reason = StopReason.TARGET
        return True

    def note_advance(self) -> None:
        """Of a front, which counts as an improvement does."""
        self.tally.improved_at = self.tally.ticks
        self._on_improvement()

    def stop_at_optimum(self, optimum: Individual) -> None:
        """It becomes the best even if, by the rounding of their sums, another looked as good."""
        if not self.offer(*optimum) and not self.stop_reason:
            self.tally.best, self.best_fitness = optimum, optimum.fitness
        self.stop(StopReason.EXHAUSTED)

    def stop(self, reason: StopReason) -> None:
        self.stop_reason = self.stop_reason or reason

    def interrupt(self, reason: StopReason) -> None:
        """A budget that is all asked for, but not all answered, is not why the run ends."""
        is_unspent = (
            self.stop_reason is StopReason.MAX_EVALUATIONS and self.tally.ticks < self.budget
        )
        self.stop_reason = reason if is_unspent else self.stop_reason or reason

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
        self._on_generation()
        self.check_limits()
