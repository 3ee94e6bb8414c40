"""A file of variables that may have constraints and objectives. A function's run is sent as one."""

from dataclasses import replace
from typing import Any, NamedTuple

import msgspec
import numpy as np

from ltga.core.additive import Term
from ltga.core.constraint_terms import constraints_of
from ltga.core.constraints import Computed, Constraints
from ltga.core.errors import SpecError
from ltga.core.objectives import Objectives
from ltga.core.tables_json import each_term
from ltga.core.term_list import TermList
from ltga.core.text import one_line
from ltga.core.variables import Variables
from ltga.core.variables_file import parse_text, variables_of_file


class _Constraint(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    variables: list[int | str]
    forbidden: list[list[Any]] | None = None
    violations: list[float] | None = None
    weights: list[int] | None = None
    pool: str | None = None


class Space(NamedTuple):
    variables: Variables
    constraints: Constraints | None
    objectives: Objectives


def read_space(text: str, file_name: str = "") -> Space:
    match parse_text(text, file_name):
        case {"objectives": dict(declared), **rest} if _are_directions(declared):
            variables = rest["variables"] if rest.keys() == {"variables"} else rest
            return Space(*_read_variables(variables), Objectives.parse(declared))
        case given:
            return Space(*_read_variables(given), Objectives())


def _are_directions(declared: dict[str, Any]) -> bool:
    """A variable may be named "objectives" too, but its table has bounds or a list of values."""
    return all(isinstance(declared.get(key, ""), str) for key in ("min", "values"))


def _read_variables(parsed: Any) -> tuple[Variables, Constraints | None]:
    match parsed:
        case {"variables": given, "constraints": [dict(), *_] as entries, **rest} if not rest:
            variables = variables_of_file(given)
            return variables, _constraints(variables, entries)
        case {"constraints": [{"variables": _}, *_]}:
            raise SpecError('beside constraints, the variables go under the one key "variables"')
        case given:
            return variables_of_file(given), None


def write_space(variables: Variables, constraints: Constraints | None) -> bytes:
    if constraints is None:
        return msgspec.json.encode(variables.plain())
    if constraints.computed and not constraints.computed.pool:
        raise SpecError("a constraint's function stays with the caller, so it goes with a function")
    entries = [
        _Constraint(term.variables, violations=term.violations or term.table, weights=term.weights)
        for term in each_term(constraints.tables, variables)
    ]
    if computed := constraints.computed:
        entries.append(_Constraint(list(computed.members), pool=computed.pool))
    return msgspec.json.encode({"variables": variables.plain(), "constraints": entries})


def _constraints(variables: Variables, entries: list[Any]) -> Constraints:
    terms, computed = [], None
    for number, given in enumerate(entries):
        try:
            entry = msgspec.convert(given, _Constraint)
            if (entry.forbidden, entry.violations, entry.pool).count(None) != 2:
                raise SpecError("give one of forbidden, violations and pool")
            if entry.weights is not None and entry.violations is None:
                raise SpecError("weights go with violations")
            if entry.pool is None:
                table = entry.violations if entry.forbidden is None else _table(entry, variables)
                terms.append(Term(entry.variables, violations=table, weights=entry.weights))
            elif number == len(entries) - 1 and entry.variables:
                computed = Computed(variables.members(entry.variables), pool=entry.pool)
            else:
                raise SpecError("only the last may name a pool, with the variables that it reads")
        except (SpecError, msgspec.ValidationError) as error:
            raise SpecError(f"constraints[{number}]: {one_line(str(error))}") from None
    return replace(constraints_of(variables, terms), computed=computed)


def _table(entry: _Constraint, variables: Variables) -> Any:
    layout = TermList(variables).layout(entry.variables, None)
    table = np.zeros(variables.sizes[layout.members])
    for values in entry.forbidden or ():
        if len(values) != len(layout.members):
            raise SpecError(f"{values!r:.80} needs a value for each of {entry.variables!r:.80}")
        positions = map(variables.position_of, layout.members, values)
        table[tuple(positions)] = 1
    return table
