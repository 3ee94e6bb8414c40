"""What a run ends with."""

import copy
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import islice
from typing import Any

from ltga.core.errors import LtgaError
from ltga.core.objectives import Fitness, Objectives, shown_fitness
from ltga.core.text import one_line
from ltga.core.trials.sequence import Front, Trial, Trials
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
    """If no evaluation succeeded, `best_fitness` is None and `best_solution` is empty.

    With several objectives, the best is that end of `front` which is best in the first.
    """

    best_fitness: Fitness | None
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
    notice: str = ""  # advice on how the run ended
    # These only with several objectives.
    objectives: Objectives = field(default_factory=Objectives)
    front_size: int = 0
    hypervolume: float | None = None
    reference: tuple[float, ...] = ()  # the point that the hypervolume is measured from

    # No field, so that a result stays small in JSON and in messages.
    trials = Trials()

    @property
    def front(self) -> Front:
        """The feasible trials that no other beats in every objective, by the first objective."""
        return self.trials.front

    def top(self, count: int = 10) -> list[Trial]:
        """The best distinct trials, or with terms or a compiled function, solutions kept."""
        return self.trials.top(count)

    def with_trials(self, trials: Trials) -> "Result":
        result = copy.copy(self)
        object.__setattr__(result, "trials", trials)
        return result

    def __str__(self) -> str:
        failed = f" ({self.failed_evaluations:,} failed)" if self.failed_evaluations else ""
        is_proved = self.stop_reason is StopReason.EXHAUSTED and not self.failed_evaluations
        proved = " (no better front exists)" if self.objectives else " (this is the optimum)"
        return (
            f"{self._best()} after {self.evaluations:,} evaluations{failed} "
            f"in {self.seconds:.3g} s; stopped: {self.stop_reason}{proved * is_proved}; "
            f"seed {self.seed}{self._most_important()}{self.notice and f'; {self.notice}'}"
        )

    def _best(self) -> str:
        if self.best_fitness is None:
            return "no solution"
        if not self.feasible:
            fitness = shown_fitness(self.best_fitness, self.objectives.names, 6)
            return f"infeasible: violation {self.best_violation:g}, {fitness}"
        if not self.objectives:
            return f"best fitness {self.best_fitness:.15g}"
        points = f"{self.front_size:,} point{'s' * (self.front_size != 1)}"
        names = ", ".join(self.objectives)
        return f"a front of {points} in {names}, with hypervolume {self.hypervolume or 0:.6g},"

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
