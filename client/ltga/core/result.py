"""What a run ends with."""

import copy
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice
from typing import Any

from ltga.core.errors import LtgaError
from ltga.core.text import one_line
from ltga.core.trials.sequence import Trial, Trials
from ltga.core.update import Merge, Update

SHOWN_VARIABLES, LEAST_SHOWN_SHARE = 3, 0.02


class StopReason(StrEnum):
    TARGET = "target"
    MAX_EVALUATIONS = "max_evaluations"
    MAX_SECONDS = "max_seconds"
    MAX_GENERATIONS = "max_generations"
    CONVERGED = "converged"  # the population is copies of one solution
    STALLED = "stalled"  # the search has long stood still
    EXHAUSTED = "exhausted"  # every candidate is accounted for, so the best is the optimum
    CANCELLED = "cancelled"
    FAILED = "failed"
    OPEN = "open"  # a study that has more to ask


@dataclass(frozen=True)
class Result:
    """If no evaluation succeeded, `best_fitness` is None and `best_solution` is empty."""

    best_fitness: float | None
    best_solution: list[int]
    stop_reason: StopReason
    seed: int
    maximize: bool = True
    best_values: dict[Any, Any] | None = None  # of the active variables, where they have names
    feasible: bool = True
    best_violation: float = 0.0
    generations: int = 0
    evaluations: int = 0
    partial_evaluations: int = 0
    failed_evaluations: int = 0
    local_search_steps: int = 0
    recombinations: int = 0  # candidates that mixing made and evaluated, wholly or partly
    seconds: float = 0.0
    error: str = ""  # why the run failed, or else why the latest failed evaluation did
    tree: list[Merge] | None = field(default=None, repr=False)
    # With report_model, what was learned of a black box: groups of variables that interact, by
    # name where they have one, and the model as `tables` JSON.
    interactions: list[list[Any]] = field(default_factory=list, repr=False)
    model: str = field(default="", repr=False)
    history: list[Update] = field(default_factory=list, repr=False)  # without solutions and trees
    # Each variable's share of the changes in fitness, by name or position, the greatest first.
    importance: dict[Any, float] = field(default_factory=dict, repr=False)

    # No field, so that a result stays small in JSON and in messages.
    trials = Trials()

    def top(self, count: int = 10) -> list[Trial]:
        """The best distinct trials, or with terms or a compiled function, solutions kept."""
        return self.trials.top(count)

    def with_trials(self, trials: Trials) -> "Result":
        result = copy.copy(self)
        object.__setattr__(result, "trials", trials)
        return result

    def __str__(self) -> str:
        if self.best_fitness is None:
            best = "no solution"
        elif self.feasible:
            best = f"best fitness {self.best_fitness:.15g}"
        else:
            best = f"infeasible: violation {self.best_violation:g}, fitness {self.best_fitness:g}"
        failed = f" ({self.failed_evaluations:,} failed)" if self.failed_evaluations else ""
        is_proved = self.stop_reason is StopReason.EXHAUSTED and not self.failed_evaluations
        return (
            f"{best} after {self.evaluations:,} evaluations{failed} in {self.seconds:.3g} s; "
            f"stopped: {self.stop_reason}{' (this is the optimum)' * is_proved}; seed {self.seed}"
            f"{self._most_important()}"
        )

    def _most_important(self) -> str:
        shown = [
            f"{one_line(str(variable))} ({share:.0%})"
            for variable, share in islice(self.importance.items(), SHOWN_VARIABLES)
            if share >= LEAST_SHOWN_SHARE
        ]
        return f"; most important variables: {', '.join(shown)}" if shown else ""


class RunError(LtgaError):
    """A run that started and failed. `result` holds its best so far."""

    def __init__(self, message: str, result: Result | None = None) -> None:
        super().__init__(message)
        self.result = result
