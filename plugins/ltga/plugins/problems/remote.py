"""A problem whose fitness comes from evaluators outside the search."""

import re

from ltga.engine import Instance, Parameter, Problem, ProblemPlugin, SpecError, read_space


def build(file: Instance | None, pool: str, variables: str | None) -> Problem:
    if not pool:
        raise SpecError("pool must be a name, not empty")
    if file is not None and variables is None:
        return _problem(pool, file.text(), file.name)
    if file is not None or variables is None:
        raise SpecError("give either the parameter variables or a TOML or JSON file of variables")
    if re.fullmatch(r"[\d\s]+,[\d\s,]*", variables):
        variables = f"[{variables.rstrip(', ')}]"
    if not re.match(r"\s*[-\d[{]", variables):
        raise SpecError(
            "variables must be a count of bits (100), alphabet sizes (2,5,3) or JSON, not "
            f"{variables!r:.80}; a file of variables goes after the problem's name"
        )
    return _problem(pool, variables)


def _problem(pool: str, text: str, file_name: str = "") -> Problem:
    variables, constraints, objectives = read_space(text, file_name)
    return Problem(variables, pool=pool, constraints=constraints, objectives=objectives)


plugin = ProblemPlugin(
    "Your own function, computed by the evaluators of a pool. The file lists its variables.",
    build,
    (
        Parameter("pool", str, "The name that the evaluators connect under.", "default"),
        Parameter("variables", str, "A count of bits (100), alphabet sizes (2,5,3), or JSON."),
    ),
    instance="optional",
)
