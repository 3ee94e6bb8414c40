"""Where a run's fitness comes from, which decides how it is searched."""

from enum import Enum, auto

from ltga.core.evaluator import Evaluator
from ltga.core.problem import Problem
from ltga.core.settings import Settings
from ltga.engine.compiled import is_compiled

MAX_DENSE_VARIABLES = 30_000  # The distances of all pairs take 4 n^2 bytes.


class Kind(Enum):
    TERMS = auto()
    COMPILED = auto()
    EXTERNAL = auto()


def kind_of(problem: Problem, settings: Settings, evaluator: Evaluator | None = None) -> Kind:
    if evaluator is not None:
        return Kind.EXTERNAL
    if problem.terms is not None:
        return Kind.COMPILED if settings.black_box else Kind.TERMS
    return Kind.COMPILED if is_compiled(problem) and not settings.noisy else Kind.EXTERNAL


def links_sparsely(problem: Problem, settings: Settings) -> bool:
    """The papers' algorithms always score every pair."""
    if settings.algorithm != "pyramid":
        return False
    is_large = len(problem.variables) > MAX_DENSE_VARIABLES
    return kind_of(problem, settings) is Kind.TERMS or (is_large and bool(settings.interactions))
