"""Proven optima, by methods that share nothing with the search that they judge."""

from ltga.core.errors import LimitError
from ltga.core.problem import Problem
from ltga.experiments.optima.ground_state import ground_state
from ltga.experiments.optima.sweep import sweep
from ltga.experiments.optima.tables import tables_of


def exact_optimum(problem: Problem) -> float:
    """For narrow chains and rings of terms, such as traps and NK, and for sparse spin glasses."""
    sign = 1.0 if problem.maximize else -1.0
    tables = tables_of(problem, sign)
    for solver in (sweep, ground_state):
        if tables is not None and (best := solver(tables)) is not None:
            return sign * best
    raise LimitError("no exact solver fits this problem; give its optimum in the experiment's file")
