"""From what a user passes to `solve`, to a problem, and from that to what a server takes."""

import os
from typing import Any

import msgspec

from ltga.core.dimod_model import dimod_problem, is_dimod_model
from ltga.core.errors import SpecError
from ltga.core.instance_file import decode_text, read_file
from ltga.core.problem import Problem
from ltga.core.spec import ProblemSpec
from ltga.core.tables_json import write_tables
from ltga.core.text import one_line
from ltga.core.variables import Variables
from ltga.core.variables_file import variables_from_text


def as_problem(given: Any, *, variables: Any = None, batch: bool = False) -> Problem:
    """From a problem, a dimod model, or a function with its `variables`."""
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
    return Problem(as_variables(variables), function=given, batch=batch)


def as_variables(given: Any) -> Variables:
    """From what `Variables.parse` takes, or the path of a TOML or JSON file."""
    if not isinstance(given, str | os.PathLike):
        return Variables.parse(given)
    name, data = os.fspath(given), read_file(given)
    try:
        return variables_from_text(decode_text(data), name)
    except SpecError as error:
        raise type(error)(f"{one_line(name)}: {error}") from None


def spec_of(problem: Problem) -> ProblemSpec:
    """A `remote` spec has no direction: send `problem.maximize` with the settings."""
    if problem.source is not None:
        return problem.source
    if problem.terms is not None:
        return ProblemSpec("tables", {}, write_tables(problem), "terms.json")
    if problem.pool is not None:
        variables = msgspec.json.encode(problem.variables.plain())
        return ProblemSpec("remote", {"pool": problem.pool}, variables, "variables.json")
    raise SpecError("a function cannot be sent to a server; it must be served from a pool")
