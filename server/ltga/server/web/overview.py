"""A run as the page knows it, be it a server's or a file's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Any

from ltga.core.log.findings import LIMITS
from ltga.core.result import Result
from ltga.core.update import Update
from ltga.server.web.reading.columns import cell, value_cell

MOST_VALUES = 500  # of a solution


@dataclass
class Overview:
    id: str = ""
    name: str = ""
    owner: str = ""
    state: str = "queued"  # a RunState, or of a file: open, interrupted or unreadable
    problem: str = ""
    time: datetime | None = None  # when it was created, or a file last written
    is_study: bool = False
    objectives: list[tuple[str, str]] = field(default_factory=list)  # names and directions
    best: float | None = None  # of several objectives, the first
    violation: float = 0.0
    front_size: int = 0
    hypervolume: float | None = None
    evaluations: int = 0
    failed_evaluations: int = 0
    seconds: float = 0.0
    limits: dict[str, Any] = field(default_factory=dict)
    stop_reason: str | None = None
    error: str = ""  # why it failed
    notice: str = ""

    # The rest is left out of a list of runs.
    settings: list[tuple[str, Any]] = field(default_factory=list)
    values: list[tuple[str, Any]] = field(default_factory=list)  # the first of the best solution
    value_count: int = 0
    pending: int | None = None  # a study's trials, where that is known
    evaluators: list[Any] | None = None  # None unless it is using a pool
    evaluator_count: int = 0
    may_change: bool = False

    def set_progress(self, latest: Update | Result) -> None:
        best = latest.best_fitness
        self.best = best[0] if isinstance(best, tuple) else best
        self.violation, self.seconds = latest.best_violation, latest.seconds
        self.front_size, self.hypervolume = latest.front_size, latest.hypervolume
        self.evaluations, self.failed_evaluations = latest.evaluations, latest.failed_evaluations
        self.notice = latest.notice

    def set_goal(self, settings: Mapping[str, Any]) -> None:
        direction = "minimize" if settings.get("maximize") is False else "maximize"
        self.objectives = list((settings.get("objectives") or {"fitness": direction}).items())
        self.limits = {name: settings[name] for name in LIMITS if settings.get(name) is not None}

    def set_settings(self, settings: Mapping[str, Any]) -> None:
        """Those that are in use."""
        self.settings = [
            (name, cell(value))
            for name, value in settings.items()
            if name not in ("maximize", "objectives", "warm_start", "interactions", "local_search")
            and value is not False
            and value not in (None, [], (), {}, "")
        ]

    def set_values(self, values: Mapping[Any, Any] | None, solution: Sequence[int]) -> None:
        pairs = values.items() if values else ((f"x{at}", v) for at, v in enumerate(solution))
        self.values = [(name, value_cell(value)) for name, value in islice(pairs, MOST_VALUES)]
        self.value_count = len(values or solution)
