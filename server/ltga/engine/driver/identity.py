"""What tells a checkpoint's run from another, and its search from another of the same run."""

import hashlib
import inspect
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ltga.core.matrix_terms import MatrixTerms
from ltga.core.problem import Problem
from ltga.core.settings import CONTINUABLE_SETTINGS, Settings
from ltga.engine.driver.setup import Setup
from ltga.engine.driver.snapshot import encode
from ltga.engine.kernels.cache import source_digest
from ltga.engine.linkage.structure import positions_of
from ltga.engine.loading.entry_points import load_metric

BY_POSITION = "interactions", "warm_start"  # Their identity changes with the variables.


def identity_of(problem: Problem, settings: Settings) -> dict[str, Any]:
    """The settings that a run keeps to its end, and its `parallelism`."""
    identity = {
        setting.name: getattr(settings, setting.name)
        for setting in fields(settings)
        if setting.name not in CONTINUABLE_SETTINGS
    }
    variables = problem.variables
    identity["parallelism"] = settings.parallelism
    identity["objectives"] = [*map(list, settings.objectives.items())]  # Their order counts.
    identity["metric_parameters"] = sorted(map(repr, settings.metric_parameters.items()))
    identity["interactions"] = digest(positions_of(settings.interactions, variables))
    identity["warm_start"] = digest(
        [
            (
                variables.solution_of(start.solution),
                start.fitness if settings.objectives else start.fitness and float(start.fitness),
                float(start.violation),
            )
            for start in settings.warm_start
        ]
    )
    return identity


def fingerprint_of(setup: Setup) -> bytes:
    """Of all else that steers a search, but for its function. Only the same can be replayed."""
    problem, terms, constraints = setup.problem, setup.problem.terms, setup.problem.constraints
    return digest(
        code_of(setup.settings),
        setup.kind.name,
        setup.settings.parallelism,
        problem.variables.plain(),
        (terms.pairs, terms.rest) if isinstance(terms, MatrixTerms) else terms,
        constraints and constraints.tables,
        problem.integers,
        problem.reals,
        [getattr(terms, "listed", terms) for terms in problem.other_terms],
    ).encode()


def code_of(settings: Settings) -> list[str]:
    metric = inspect.getmodule(load_metric(settings.metric or "").build)
    has_source = metric and getattr(metric, "__file__", "").endswith(".py")
    source = inspect.getsource(metric) if metric and has_source else ""
    return [source_digest(Path(__file__).with_name("run.py")), np.__version__, source]


def digest(*parts: Any) -> str:
    return hashlib.sha256(encode(parts)).hexdigest()
