"""From a user's `constraints`, to tables where they fit and to calls where not."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ltga.core.additive import Term, laid_out, members_of
from ltga.core.codec import Rows
from ltga.core.constraints import Computed, Constraints
from ltga.core.errors import LtgaError, SpecError
from ltga.core.limits import MAX_ALPHABET
from ltga.core.problem import Problem
from ltga.core.scale import Vector
from ltga.core.term_arrays import join_terms
from ltga.core.term_list import TermList
from ltga.core.text import describe
from ltga.core.variables import Variables

LARGEST_TABLE = 2**16  # A function of more combinations is called as the search needs it.


def constraints_of(variables: Variables, terms: Iterable[Term]) -> Constraints:
    listed, called = TermList(variables), []
    for number, term in enumerate(terms):
        try:
            if not isinstance(term, Term) or term.table is not None or term.violations is None:
                raise SpecError(f"expected Term(variables, violations=...), not {term!r:.80}")
            if not (members := members_of(term, variables)):
                raise SpecError("it lists no variable")
            if callable(term.violations) and not _fits_table(term, members, variables):
                called.append((number, members, term.violations))
            else:
                listed.add(*laid_out(listed, term, variables))
        except SpecError as error:
            raise type(error)(f"constraints[{number}]: {error}") from error.__cause__
        except (TypeError, ValueError, OverflowError) as error:
            raise SpecError(f"constraints[{number}]: {error}") from None
    members = sorted({member for _, own, _ in called for member in own})
    computed = Computed(members, _Calls(variables, called)) if called else None
    return Constraints(variables, listed.terms(), computed)


def constrained(problem: Problem, given: Term | Iterable[Term] | None) -> Problem:
    if not isinstance(given, Term | Iterable | None):
        raise SpecError(f"constraints must be a list of Term, not {given!r:.80}")
    terms = [given] if isinstance(given, Term) else list(given or ())
    if not terms:
        return problem
    if problem.constraints is not None:
        raise SpecError("these variables come with constraints; give all of them in one place")
    constraints = constraints_of(problem.variables, terms)
    if problem.terms is None:
        return replace(problem, constraints=constraints)
    if constraints.computed:
        raise SpecError(
            f"beside terms, a constraint's function takes up to {LARGEST_TABLE:,} combinations; "
            "give it weights, or split it"
        )
    # A search with terms evaluates nothing of the user's, so constraints are simply more terms.
    return replace(problem, terms=join_terms([problem.terms, constraints.tables]))


def _fits_table(term: Term, members: list[int], variables: Variables) -> bool:
    counts = variables.codec.counts[members].tolist()
    is_small = max(counts) <= MAX_ALPHABET and math.prod(counts) <= LARGEST_TABLE
    return term.weights is not None or is_small


@dataclass(frozen=True)
class _Calls:
    variables: Variables
    functions: list[tuple[int, list[int], Callable[..., Any]]]  # with its number and variables

    def __call__(self, rows: Rows) -> Vector:
        return np.array([self._violation(row) for row in rows])

    def _violation(self, row: Rows) -> float:
        total, active = 0.0, self.variables.active_values(row)
        for number, members, function in self.functions:
            if not all(map(active.__contains__, members)):
                continue
            arguments = tuple(map(active.__getitem__, members))
            try:
                if not (excess := float(function(*arguments))) < math.inf:
                    raise ValueError(f"the violation was {excess}")
            except Exception as error:
                failure = f"its function failed on {arguments!r:.80}: {describe(error)}"
                raise LtgaError(f"constraints[{number}]: {failure}") from error
            total += max(excess, 0.0)
        return total
