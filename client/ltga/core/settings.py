"""A run's settings, declared once. The CLI's options and the gRPC fields follow these names."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from ltga.core.declared import convert_fields, declare, parameters_of
from ltga.core.errors import SpecError
from ltga.core.limits import MAX_EXACT_INTEGER, MAX_PARALLELISM, MAX_POPULATION, MAX_THREADS
from ltga.core.objectives import EXAMPLE, Objectives
from ltga.core.parameter import Scalar
from ltga.core.start import Start, parse_starts

DEFAULT_ALGORITHM = "pyramid"


def _count(description: str, minimum: int = 1, maximum: int = MAX_EXACT_INTEGER) -> Any:
    return declare(int, description, minimum=minimum, maximum=maximum)


@dataclass(frozen=True)
class Settings:
    """None leaves the choice to the engine."""

    algorithm: str = declare(str, "The search: pyramid, ltga, gom or ils.", DEFAULT_ALGORITHM)
    metric: str | None = declare(str, "The metric plugin that linkage trees are built by.")
    population: int | None = _count("The population size of ltga and gom.", 2, MAX_POPULATION)
    local_search: bool = declare(bool, "Climb from each initial solution of ltga.", True)
    perturbation: int | None = _count("How many variables ils changes before each climb.")
    mixing_only: bool = declare(bool, "Run the pyramid with none of its other tactics.", False)
    seed: int | None = _count("Makes the run repeatable. Drawn at random if not given.", 0)

    target: float | None = declare(
        float, "Stop at a feasible fitness, or a front's hypervolume, at least this good."
    )
    max_evaluations: int | None = _count("Stop after this many evaluations.")
    max_seconds: float | None = declare(float, "Stop after this long.", minimum=0)
    max_generations: int | None = _count("Stop after this many generations.")

    maximize: bool | None = declare(bool, "The direction, where not the problem's own.")
    black_box: bool = declare(bool, "Hide the problem's terms from the search.", False)
    noisy: bool = declare(bool, "The same candidate may get another fitness next time.", False)
    parallelism: int | None = _count("How many candidates are in work at once.", 1, MAX_PARALLELISM)
    threads: int = declare(int, "Cores for a compiled problem.", 1, minimum=1, maximum=MAX_THREADS)
    evaluation_timeout: float | None = declare(
        float, "Fail a remote evaluation that takes more seconds than this.", minimum=0.001
    )
    objective_version: str | None = declare(
        str, "Names the objective, so that resuming under the same name need not check it."
    )
    report_tree: bool = declare(bool, "Put the linkage tree in updates and the result.", False)
    report_model: bool = declare(bool, "Put a black box's learned terms in the result.", False)

    metric_parameters: Mapping[str, Scalar] = field(default_factory=dict)
    warm_start: Sequence[Start] = ()
    # Groups of variables, by position or name, that are known to interact.
    interactions: Sequence[Sequence[int | str]] = ()
    # Two to five names, each with its direction. `maximize` is then that of the first.
    objectives: Objectives = field(default_factory=Objectives)
    # For each objective, the worst value of interest, from which the hypervolume is measured.
    reference: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        convert_fields(self, SCALAR_SETTINGS)
        object.__setattr__(self, "warm_start", parse_starts(self.warm_start))
        object.__setattr__(self, "interactions", _parse_groups(self.interactions))
        object.__setattr__(self, "metric_parameters", self.metric_parameters or {})
        object.__setattr__(self, "objectives", Objectives.parse(self.objectives))
        object.__setattr__(self, "reference", _parse_reference(self.reference, self.objectives))
        if self.objectives:
            self._follow_objectives()

    def _follow_objectives(self) -> None:
        maximize = self.objectives.maximizes_first
        if self.maximize not in (None, maximize):
            raise SpecError("each objective has its own direction; leave out minimize and maximize")
        object.__setattr__(self, "maximize", maximize)
        starts = list(self.warm_start)
        for place, start in enumerate(starts):
            if start.fitness is not None:
                what = f"warm_start {place + 1}: its fitness"
                starts[place] = replace(start, fitness=self.objectives.point(start.fitness, what))
        object.__setattr__(self, "warm_start", tuple(starts))

    @classmethod
    def from_keywords(cls, *, minimize: bool | None = None, **keywords: Any) -> Settings:
        names = [setting.name for setting in fields(cls)]
        names.insert(names.index("maximize"), "minimize")
        for name in sorted(keywords.keys() - set(names)):
            advice = f"the settings are: {', '.join(names)}"
            if name in _OPTUNA_KEYWORDS:
                advice = f"use {_OPTUNA_KEYWORDS[name]}"
            raise SpecError(f"there is no setting {name!r}; {advice}")
        if minimize is not None and keywords.setdefault("maximize", not minimize) == minimize:
            raise SpecError("maximize and minimize contradict each other; give one")
        return cls(**keywords)


def _parse_reference(given: Any, objectives: Objectives) -> dict[str, float]:
    """The objectives may be the problem's own, and so not yet known."""
    if given is None or (isinstance(given, Mapping | tuple | list) and not given):
        return {}
    if not (objectives or isinstance(given, Mapping)):
        raise SpecError("reference goes with objectives; give those too, or name each value")
    named = objectives or Objectives.fromkeys(map(str, given), "")
    return dict(zip(named, Objectives(named).point(given, "reference"), strict=True))


def _parse_groups(given: Any) -> tuple[Sequence[int | str], ...]:
    try:
        groups = [] if given is None else list(given)
        if not any(isinstance(group, str) for group in groups):
            return tuple(
                [v.item() if isinstance(v, np.generic) else v for v in group] for group in groups
            )
    except TypeError:
        pass
    raise SpecError(f"interactions must list groups of variables, not {given!r:.80}")


SCALAR_SETTINGS = parameters_of(Settings)

_OPTUNA_KEYWORDS = {
    "n_trials": "max_evaluations",
    "timeout": "max_seconds",
    "direction": "minimize=True or maximize=True",
    "directions": f"objectives={EXAMPLE}",
}

# What may change when a run is continued: its limits, what never steers the search, and its lanes.
CONTINUABLE_SETTINGS = (
    "target",
    "reference",
    "max_evaluations",
    "max_seconds",
    "max_generations",
    "parallelism",
    "threads",
    "objective_version",
    "evaluation_timeout",
    "report_tree",
    "report_model",
)
