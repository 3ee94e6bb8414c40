"""The search, embedded, and what a plugin is written with. It knows nothing of gRPC."""

from ltga.core.additive import Term, additive_problem
from ltga.core.errors import LimitError, LtgaError, RunError, SpecError
from ltga.core.parameter import Parameter
from ltga.core.problem import Problem
from ltga.core.result import Result, StopReason
from ltga.core.settings import Settings
from ltga.core.tables_json import write_tables
from ltga.core.term_arrays import uniform_terms
from ltga.core.terms import Terms
from ltga.core.update import Update
from ltga.core.variables import Variables
from ltga.engine.driver.checkpoint_file import remove_checkpoint
from ltga.engine.driver.run import run
from ltga.engine.instance import Instance
from ltga.engine.kernels.compile import kernel
from ltga.engine.linkage.metric import ClusterMetric, PairMetric
from ltga.engine.linkage.sample import Sample
from ltga.engine.linkage.structure import Groups, Structure
from ltga.engine.loading import build_problem, list_plugins, load_metric, load_problem
from ltga.engine.memory import estimate_memory
from ltga.engine.plugin import MetricPlugin, ProblemPlugin
from ltga.engine.resolve import resolve
from ltga.engine.solve import solve, warm_up

__all__ = [
    "ClusterMetric",
    "Groups",
    "Instance",
    "LimitError",
    "LtgaError",
    "MetricPlugin",
    "PairMetric",
    "Parameter",
    "Problem",
    "ProblemPlugin",
    "Result",
    "RunError",
    "Sample",
    "Settings",
    "SpecError",
    "StopReason",
    "Structure",
    "Term",
    "Terms",
    "Update",
    "Variables",
    "additive_problem",
    "build_problem",
    "estimate_memory",
    "kernel",
    "list_plugins",
    "load_metric",
    "load_problem",
    "remove_checkpoint",
    "resolve",
    "run",
    "solve",
    "uniform_terms",
    "warm_up",
    "write_tables",
]
