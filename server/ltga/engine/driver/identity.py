"""What tells a checkpoint's run from another, and the code that wrote it from other code."""

import hashlib
import inspect
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ltga.core.matrix_terms import MatrixTerms
from ltga.core.problem import Problem
from ltga.core.settings import CONTINUABLE_SETTINGS, Settings
from ltga.engine.driver.snapshot import encode
from ltga.engine.kernels.cache import source_digest
from ltga.engine.linkage.structure import positions_of
from ltga.engine.loading.entry_points import load_metric


def code_of(settings: Settings) -> bytes:
    """All that steers a search."""
    metric = inspect.getmodule(load_metric(settings.metric or "").build)
    source = (
        inspect.getsource(metric)
        if getattr(metric, "__file__", "").endswith(".py") and metric
        else ""
    )
    return digest(
        source_digest(Path(__file__).with_name("run.py")), np.__version__, source
    ).encode()


def identity_of(problem: Problem, settings: Settings) -> dict[str, Any]:
    identity = {
        setting.name: getattr(settings, setting.name)
        for setting in fields(settings)
        if setting.name not in CONTINUABLE_SETTINGS
    }
    variables, terms = problem.variables, problem.terms
    identity["metric_parameters"] = sorted(map(repr, settings.metric_parameters.items()))
    identity["interactions"] = digest(positions_of(settings.interactions, variables))
    identity["warm_start"] = digest(
        [
            (
                variables.solution_of(start.solution),
                start.fitness and float(start.fitness),
                float(start.violation),
            )
            for start in settings.warm_start
        ]
    )
    identity["problem"] = digest(
        variables.plain(),
        (terms.pairs, terms.rest) if isinstance(terms, MatrixTerms) else terms,
        problem.integers,
        problem.reals,
        getattr(problem.function, "__qualname__", None),
    )
    return identity


def digest(*parts: Any) -> str:
    return hashlib.sha256(encode(parts)).hexdigest()
