"""The search, embedded, and all that a plugin may import. It knows nothing of gRPC.

Importing it loads no numba. The names in `with_numba` do, on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ltga.core.additive import Term, additive_problem
from ltga.core.choice import Choice
from ltga.core.errors import LimitError, LtgaError, SpecError
from ltga.core.limits import MAX_EXACT_INTEGER, MAX_VARIABLES, check_limit
from ltga.core.log.file import remove_checkpoint
from ltga.core.parameter import Parameter
from ltga.core.problem import Problem
from ltga.core.quadratic import matrix_terms, pair_terms
from ltga.core.ranges import Integer, Real
from ltga.core.result import Result, RunError, StopReason
from ltga.core.settings import Settings
from ltga.core.space_file import read_space
from ltga.core.tables_json import read_tables, write_tables
from ltga.core.term_arrays import check_entries, join_terms, offsets, pack_terms, uniform_terms
from ltga.core.terms import Terms
from ltga.core.trials.sequence import Trial
from ltga.core.update import Update
from ltga.core.variables import Variables
from ltga.engine.embedded import solve
from ltga.engine.kernels.arrays import Bytes, Floats, Indices, Ints, Words
from ltga.engine.loading.contracts import MetricPlugin, ProblemPlugin
from ltga.engine.loading.instance import Instance
from ltga.engine.study import Study

# ruff: noqa: F403, F405
if TYPE_CHECKING:
    from ltga.engine.with_numba import *
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("ltga.engine.with_numba"), name)


__all__ = [
    "MAX_EXACT_INTEGER",
    "MAX_VARIABLES",
    "Bytes",
    "Choice",
    "ClusterMetric",
    "Floats",
    "Groups",
    "Indices",
    "Instance",
    "Integer",
    "Ints",
    "LimitError",
    "LtgaError",
    "MetricPlugin",
    "PairMetric",
    "Parameter",
    "Problem",
    "ProblemPlugin",
    "Real",
    "Result",
    "RunError",
    "Sample",
    "Settings",
    "SpecError",
    "StopReason",
    "Structure",
    "Study",
    "Term",
    "Terms",
    "Trial",
    "Update",
    "Variables",
    "Words",
    "additive_problem",
    "algorithms_with",
    "build_problem",
    "check_entries",
    "check_limit",
    "estimate_memory",
    "join_terms",
    "kernel",
    "list_plugins",
    "load_metric",
    "load_problem",
    "matrix_terms",
    "offsets",
    "pack_terms",
    "pair_terms",
    "read_space",
    "read_tables",
    "remove_checkpoint",
    "resolve",
    "run",
    "solve",
    "uniform_terms",
    "warm_up",
    "write_tables",
]
