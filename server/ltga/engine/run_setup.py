"""What a search is put together from: a checked problem, its settings and its metric."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, auto

from ltga.core.evaluator import Evaluator
from ltga.core.problem import Problem
from ltga.core.settings import Settings
from ltga.engine.additive.check import checked
from ltga.engine.compiled import is_compiled
from ltga.engine.linkage.metric import Metric
from ltga.engine.linkage.structure import Structure
from ltga.engine.loading import build_metric

MAX_DENSE_VARIABLES = 30_000  # The distances of all pairs take 4 n^2 bytes.


class Kind(Enum):
    """Where a run's fitness comes from, which decides how it is searched."""

    TERMS = auto()
    COMPILED = auto()
    EXTERNAL = auto()


@dataclass(frozen=True)
class Setup:
    problem: Problem
    settings: Settings
    kind: Kind
    structure: Structure
    metric: Metric

    @classmethod
    def of(cls, problem: Problem, settings: Settings, kind: Kind) -> Setup:
        assert settings.metric
        if problem.terms is not None:
            problem = replace(problem, terms=checked(problem.terms, problem.variables.sizes))
        terms = problem.terms if kind is Kind.TERMS else None
        structure = Structure(problem.variables, terms, settings.interactions)
        metric = build_metric(settings.metric, structure, settings.metric_parameters)
        return cls(problem, settings, kind, structure, metric)

    @property
    def sign(self) -> float:
        """What turns the user's fitness into one to maximise."""
        return 1.0 if self.settings.maximize else -1.0

    @property
    def links_sparsely(self) -> bool:
        """The papers' algorithms always score every pair."""
        if self.settings.algorithm != "pyramid":
            return False
        is_large = len(self.problem.variables) > MAX_DENSE_VARIABLES
        return self.kind is Kind.TERMS or (is_large and bool(self.settings.interactions))


def kind_of(problem: Problem, settings: Settings, evaluator: Evaluator | None) -> Kind:
    if evaluator is not None:
        return Kind.EXTERNAL
    if problem.terms is not None:
        return Kind.COMPILED if settings.black_box else Kind.TERMS
    return Kind.COMPILED if is_compiled(problem) and not settings.noisy else Kind.EXTERNAL
