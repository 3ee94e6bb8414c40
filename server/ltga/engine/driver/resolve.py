"""Checks a run's settings against its problem, and fills in what was left to the engine."""

import math
import secrets
from dataclasses import replace

from ltga.core import machine
from ltga.core.as_problem import with_objectives
from ltga.core.errors import LimitError, SpecError
from ltga.core.evaluator import BATCH_PARALLELISM, Evaluator
from ltga.core.limits import MAX_EXACT_INTEGER, MAX_PARALLELISM, check_limit
from ltga.core.problem import Problem
from ltga.core.settings import DEFAULT_ALGORITHM, SCALAR_SETTINGS, Settings
from ltga.core.start import Start
from ltga.engine.algorithms.catalogue import algorithm_named, algorithms_with
from ltga.engine.driver.memory import estimate_memory
from ltga.engine.driver.setup import MAX_DENSE_VARIABLES, Kind, Setup, kind_of
from ltga.engine.fitness.terms.check import check_exactness
from ltga.engine.linkage.metric import ClusterMetric
from ltga.engine.linkage.structure import positions_of

LANES_PER_THREAD = 4
MAX_CLUSTER_VARIABLES = 5_000  # Merging by a cluster metric takes n^3 steps.

_DEFAULTS = Settings()


def resolve(problem: Problem, settings: Settings, evaluator: Evaluator | None = None) -> Setup:
    problem, settings = with_objectives(problem, settings)
    _check_against(problem, settings)
    kind = kind_of(problem, settings, evaluator)
    setup = Setup.of(problem, _with_defaults(problem, settings, kind), kind)
    if (terms := setup.structure.terms) is not None:
        check_exactness(terms, problem.variables.sizes)
    _check_size(setup)
    return setup


def _with_defaults(problem: Problem, settings: Settings, kind: Kind) -> Settings:
    algorithm = algorithm_named(settings.algorithm)
    chosen = {
        "seed": secrets.randbelow(MAX_EXACT_INTEGER),
        "maximize": problem.maximize,
        "metric": algorithm.default_metric,
        **algorithm.own_settings(len(problem.variables)),
        "parallelism": _default_parallelism(problem, settings, kind),
    }
    missing = {name: value for name, value in chosen.items() if getattr(settings, name) is None}
    return replace(settings, **missing)  # type: ignore[arg-type]


def _default_parallelism(problem: Problem, settings: Settings, kind: Kind) -> int:
    if kind is Kind.EXTERNAL:
        return BATCH_PARALLELISM if problem.batch or problem.pool is not None else 1
    return 1 if settings.threads == 1 else min(LANES_PER_THREAD * settings.threads, MAX_PARALLELISM)


def _check_against(problem: Problem, settings: Settings) -> None:
    for name in (setting.name for setting in SCALAR_SETTINGS):
        is_set = getattr(settings, name) != getattr(_DEFAULTS, name)
        algorithms = algorithms_with(name) if is_set else []
        if algorithms and settings.algorithm not in algorithms:
            raise SpecError(
                f"{name} goes with the algorithm {' or '.join(algorithms)}, "
                f"not {settings.algorithm}"
            )
    if settings.objectives and settings.algorithm != DEFAULT_ALGORITHM:
        raise SpecError(
            f"objectives go with the algorithm {DEFAULT_ALGORITHM}, not {settings.algorithm}"
        )
    if settings.objectives and settings.report_model:
        raise SpecError("report_model goes with one objective, not several")
    if settings.noisy and problem.terms is not None:
        raise SpecError("noisy goes with a function; this problem's terms always add up the same")
    positions_of(settings.interactions, problem.variables)
    for number, start in enumerate(settings.warm_start, 1):
        try:
            _check_start(problem, start)
        except SpecError as error:
            raise SpecError(f"warm_start {number}: {error}") from None


def _check_start(problem: Problem, start: Start) -> None:
    problem.variables.solution_of(start.solution)
    fitness = None if problem.objectives else start.fitness  # Settings checks several values.
    for number in (0.0 if fitness is None else fitness, start.violation):
        if not hasattr(number, "__float__") or not math.isfinite(number):
            raise SpecError(f"its fitness and violation must be finite numbers, not {number!r:.80}")


def _check_size(setup: Setup) -> None:
    settings, count = setup.settings, len(setup.problem.variables)
    if setup.algorithm.builds_trees:
        if isinstance(setup.metric, ClusterMetric):
            check_limit(f"variables for the metric {settings.metric}", count, MAX_CLUSTER_VARIABLES)
        elif not setup.links_sparsely:
            check_limit("variables of a black box, ltga or gom", count, MAX_DENSE_VARIABLES)
    needed, present = estimate_memory(setup), machine.memory()
    if needed > present:
        raise LimitError(
            f"this run needs about {needed / 2**30:,.1f} GiB of memory, and the machine has "
            f"{present / 2**30:,.1f}; lower population or parallelism"
        )
