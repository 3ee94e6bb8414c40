"""What a search is put together from: a checked problem, its settings and its metric."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum, auto

from ltga.core.evaluator import Evaluator
from ltga.core.problem import Problem
from ltga.core.settings import Settings
from ltga.engine.algorithms.algorithm import Algorithm
from ltga.engine.algorithms.catalogue import algorithm_named
from ltga.engine.algorithms.front_portfolio import FrontPortfolio
from ltga.engine.fitness.terms.check import checked
from ltga.engine.fitness.terms.condense import condensed
from ltga.engine.kernels.user_code import is_njit
from ltga.engine.linkage.metric import Metric
from ltga.engine.linkage.structure import Structure
from ltga.engine.loading.entry_points import build_metric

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
        assert settings.metric is not None
        if problem.terms is not None:
            first, *others = (
                checked(one, problem.variables.sizes)
                for one in (problem.terms, *problem.other_terms)
            )
            problem = replace(problem, terms=first, other_terms=tuple(others))
        terms = problem.terms if kind is Kind.TERMS else None
        if terms is not None:
            terms = condensed(terms, problem.variables.sizes)
        structure = Structure(problem.variables, terms, settings.interactions)
        metric = build_metric(settings.metric, structure, settings.metric_parameters)
        return cls(problem, settings, kind, structure, metric)

    @property
    def sign(self) -> float:
        """What turns the user's fitness into one to maximise."""
        return 1.0 if self.settings.maximize else -1.0

    @property
    def algorithm(self) -> type[Algorithm]:
        if self.settings.objectives:
            return FrontPortfolio
        return algorithm_named(self.settings.algorithm)

    @property
    def links_sparsely(self) -> bool:
        if self.algorithm.scores_every_pair:
            return False
        is_large = len(self.problem.variables) > MAX_DENSE_VARIABLES
        return self.kind is Kind.TERMS or (is_large and bool(self.settings.interactions))


def kind_of(problem: Problem, settings: Settings, evaluator: Evaluator | None) -> Kind:
    if evaluator is not None or settings.objectives:
        return Kind.EXTERNAL
    if problem.terms is not None:
        return Kind.COMPILED if settings.black_box else Kind.TERMS
    is_compiled = is_njit(problem.function) and not problem.batch
    needs_oracle = settings.noisy or problem.constraints or not problem.variables.are_lists
    return Kind.COMPILED if is_compiled and not needs_oracle else Kind.EXTERNAL
