"""What a search has learned of its problem's structure, for the result."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ltga.core.problem import Problem
from ltga.core.result import Result
from ltga.core.tables_json import write_tables
from ltga.core.variables import Variables
from ltga.engine.linkage.learn import tree_of
from ltga.engine.linkage.tree import Tree
from ltga.engine.model.learned import LearnedTerms
from ltga.engine.search.search import Search


def with_model(result: Result, learned: LearnedTerms, variables: Variables) -> Result:
    terms, violation_offset = learned
    # A table cannot hold a negative violation; without the offset, they would all be wrong.
    violations = terms.violations if violation_offset >= 0 else np.empty(0)
    violations[-1:] += violation_offset
    values = terms.values if result.maximize else 0.0 - terms.values
    terms = replace(terms, values=values, violations=violations)
    names: list[Any] = variables.names or list(range(len(variables)))
    # Tables have no conditions, and only the levels of a wide variable.
    tabled = Variables(variables.sizes) if variables.conditions or variables.is_wide else variables
    return replace(
        result,
        interactions=[[names[member] for member in group] for group in groups_of(learned)],
        model=write_tables(Problem(tabled, result.maximize, terms)).decode(),
    )


def groups_of(learned: LearnedTerms) -> list[list[int]]:
    """Of the variables that interact."""
    members, bounds = learned.terms.members, pairwise(learned.terms.starts.tolist())
    return sorted(members[start:end].tolist() for start, end in bounds if end - start > 1)


def best_tree(search: Search, learned: LearnedTerms | None) -> Tree | None:
    """A run that ended before any mixing still knows of terms, given or learned."""
    structure = search.linkage.structure
    if learned:
        structure = replace(structure, terms=learned.terms)
    if structure.known and not search.linkage.latest:
        return tree_of(structure, search.context.clock.poller)
    return search.linkage.latest


def provide_tree(search: Search, learned: LearnedTerms | None) -> None:
    search.linkage.latest = best_tree(search, learned)
