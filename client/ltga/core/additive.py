"""A user's own additive problem, written in Python."""

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ltga.core.answers import read_fitness
from ltga.core.errors import SpecError
from ltga.core.limits import check_limit
from ltga.core.objectives import Objectives
from ltga.core.problem import Problem
from ltga.core.term_list import Column, Layout, ObjectiveTerms, TermList
from ltga.core.text import describe
from ltga.core.variables import Variables
from ltga.core.variables_file import as_variables

Table = ArrayLike | Callable[..., Any]

MAX_CALLS = 2**20  # of one term's function, to fill its table


@dataclass(frozen=True)
class Term:
    """A share of the fitness, of the constraint violation, or of both.

    `table` and `violations` each hold a number for every combination of the variables' values,
    in C order, or are a function with an argument for each variable. With `weights`, they depend
    only on the weighted sum of the values' positions: they hold a number for every sum from the
    least to the greatest, or are a function of the sum.

    In a problem with several objectives, `objective` names the one that `table` adds to.
    """

    variables: Sequence[Any]
    table: Table | None = None
    violations: Table | None = None
    weights: Sequence[int] | None = None
    objective: str | None = None


def additive_problem(
    variables: Any,
    terms: Iterable[Term | tuple[Any, ...]] | Mapping[Any, Table],
    *,
    maximize: bool | None = None,
    objectives: Mapping[str, str] | None = None,
) -> Problem:
    """The sum of `terms`. A function is called now, once for each entry of its table."""
    parsed = as_variables(variables)
    if objectives and maximize is not None:
        raise SpecError("each objective has its own direction; leave out maximize")
    listed = ObjectiveTerms(parsed, Objectives.parse(objectives))
    for number, term in enumerate(terms.items() if isinstance(terms, Mapping) else terms):
        try:
            given = term if isinstance(term, Term) else Term(*term)
            listed.add(given.objective, *laid_out(listed.first, given, parsed))
        except SpecError as error:
            raise type(error)(f"terms[{number}]: {error}") from error.__cause__
        except (TypeError, ValueError, OverflowError) as error:
            raise SpecError(f"terms[{number}] is not variables with a table: {error}") from None
    return listed.problem(maximize is None or bool(maximize))


def members_of(term: Term, variables: Variables) -> list[int]:
    given: Any = term.variables
    if variables.place_of(given) is not None or isinstance(given, str | int | np.integer):
        return variables.members([given])
    if isinstance(given, set | frozenset):
        raise SpecError("variables must be a list, since a table depends on their order")
    return variables.members(given)


def laid_out(listed: TermList, term: Term, variables: Variables) -> tuple[Layout, Column, Column]:
    """Its layout, its table and its violations."""
    weights = None if term.weights is None else list(map(operator.index, term.weights))
    layout = listed.layout_of(members_of(term, variables), weights)
    axes: list[Sequence[Any]]
    if term.weights is not None:
        axes = [range(-layout.origin, layout.entries - layout.origin)]
    elif variables.named:
        axes = [variables.listed_values(member) for member in layout.members]
    else:
        axes = [range(variables.sizes[member]) for member in layout.members]
    return layout, *_tables(term, axes)


def _tables(term: Term, axes: list[Sequence[Any]]) -> tuple[Column, Column]:
    violations = None if term.violations is None else _entries(term.violations, axes)
    if not callable(term.table):
        return None if term.table is None else _entries(term.table, axes), violations
    values, excesses = zip(*_answers(term.table, axes, read_fitness), strict=True)
    returned = _as_violations(excesses)
    if any(returned) and violations is not None:
        raise SpecError("its function returns a violation, so it cannot have violations too")
    return values, returned if any(returned) else violations


def _entries(table: Table, axes: list[Sequence[Any]]) -> list[float]:
    if callable(table):
        return _as_violations(_answers(table, axes, float))
    entries = np.asarray(table, np.float64)
    shape = tuple(map(len, axes))
    if entries.ndim > 1 and entries.shape != shape:
        raise SpecError(f"a table must be flat or have the shape {shape}, not {entries.shape}")
    return entries.ravel().tolist()


def _as_violations(excesses: Iterable[float]) -> list[float]:
    """A function may return g(x) of a constraint g(x) <= 0: below 0, it is simply met."""
    return [max(excess, 0.0) for excess in excesses]


def _answers(
    function: Callable[..., Any], axes: list[Sequence[Any]], read: Callable[[Any], Any]
) -> Iterator[Any]:
    check_limit("combinations of its function's arguments", math.prod(map(len, axes)), MAX_CALLS)
    for arguments in itertools.product(*axes):
        try:
            yield read(function(*arguments))
        except Exception as error:
            failure = f"its function failed on {arguments!r:.80}: {describe(error)}"
            raise SpecError(failure) from error
