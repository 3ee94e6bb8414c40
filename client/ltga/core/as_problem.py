"""From what a user passes to `solve`, to a problem, and from that to what a server takes."""

import os
from dataclasses import replace
from typing import Any

from ltga.core.constraint_terms import constrained
from ltga.core.dimod_model import dimod_problem, is_dimod_model
from ltga.core.errors import SpecError
from ltga.core.objectives import Objectives
from ltga.core.problem import Problem
from ltga.core.settings import Settings
from ltga.core.space_file import read_space, write_space
from ltga.core.spec import ProblemSpec
from ltga.core.tables_json import write_tables
from ltga.core.variables_file import from_file


def as_problem(
    given: Any, *, variables: Any = None, batch: bool = False, constraints: Any = None
) -> Problem:
    """From a problem, a dimod model, or a function with its `variables`."""
    return constrained(_problem_of(given, variables, batch), constraints)


def _problem_of(given: Any, variables: Any, batch: bool) -> Problem:
    if isinstance(given, Problem) or is_dimod_model(given):
        if variables is not None or batch:
            raise SpecError("variables and batch go with a function; this problem has its own")
        return given if isinstance(given, Problem) else dimod_problem(given)
    if isinstance(given, str):
        raise SpecError(f"expected a problem, not the name {given!r:.80}; use load_problem")
    if not callable(given):
        raise SpecError(f"expected a problem, a function or a dimod model, not {given!r:.80}")
    if variables is None:
        raise SpecError(
            "a function needs variables: a count of bits, a list of alphabet sizes, names with "
            "their values, or the path of a TOML or JSON file"
        )
    constraints, objectives = None, Objectives()
    if isinstance(variables, str | os.PathLike):
        variables, constraints, objectives = from_file(variables, read_space)
    return Problem(
        variables, function=given, batch=batch, constraints=constraints, objectives=objectives
    )


def with_objectives(problem: Problem, settings: Settings) -> tuple[Problem, Settings]:
    """Both with the objectives that either declares. The settings may change their directions."""
    own, objectives = problem.objectives, settings.objectives or problem.objectives
    if own and own.names != objectives.names:
        raise SpecError(
            f"this problem's objectives are {', '.join(own)}, not {', '.join(objectives)}"
        )
    if not objectives:
        if settings.reference:
            raise SpecError("reference goes with objectives, and this run has only one")
        return problem, settings
    if settings.target is not None and not settings.reference:
        raise SpecError(
            "with several objectives, target is a hypervolume, and needs the reference point "
            "that it is measured from"
        )
    problem = problem if own == objectives else replace(problem, objectives=objectives)
    return problem, replace(settings, objectives=objectives)


def spec_of(problem: Problem) -> ProblemSpec:
    """A `remote` spec has no directions: send the problem's with the settings."""
    if problem.source is not None:
        return problem.source
    if problem.terms is not None:
        return ProblemSpec("tables", {}, write_tables(problem), "terms.json")
    if problem.pool is not None:
        variables = write_space(problem.variables, problem.constraints)
        return ProblemSpec("remote", {"pool": problem.pool}, variables, "variables.json")
    raise SpecError("a function cannot be sent to a server; it must be served from a pool")
