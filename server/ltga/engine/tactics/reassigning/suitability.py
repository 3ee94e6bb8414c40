"""Whether terms have the structure for which a model of choices pays."""

import numpy as np

from ltga.core.matrix_terms import MatrixTerms
from ltga.core.term_arrays import offsets
from ltga.core.terms import Terms
from ltga.engine.fitness.terms.objective import Objective
from ltga.engine.kernels.arrays import Ints
from ltga.engine.tactics.reassigning.model import Model, table_ends
from ltga.engine.tactics.reassigning.one_hot import one_hot_groups

MOST_WEIGHTS = 2**27
MOST_CONSTRAINED_WEIGHTS = 2**25  # With constraints on pairs, each step has a copy of its own.
MOST_NEIGHBOURS = 2**24  # of all choices together; laying each out takes some 60 bytes
BUDGET_VARIABLES = 8  # the fewest in a term that is taken for a sum


def model_of(objective: Objective) -> Model | None:
    terms, sizes = objective.terms, objective.landscape.sizes
    groups = one_hot_groups(terms, sizes, objective.sign)
    if not (groups or _has_many_values(terms, sizes) or _has_budget(terms, sizes)):
        return None
    choices = len(sizes) - sum(len(group) - 1 for group in groups)
    if objective.has_matrix and choices**2 > MOST_NEIGHBOURS:
        return None
    model = Model(terms, sizes, objective.sign, groups)
    most = MOST_CONSTRAINED_WEIGHTS if model.has_pair_constraints else MOST_WEIGHTS
    return model if model.weight_count <= most else None


def _has_many_values(terms: Terms, sizes: Ints) -> bool:
    """And mostly terms of one or two variables, whose gains can be kept."""
    return bool(sizes.max() > 2 and np.median(np.diff(terms.starts)) <= 2)


def _has_budget(terms: Terms, sizes: Ints) -> bool:
    """Whether the wide terms mostly limit or price a sum. A clause singles out just one sum."""
    terms = terms.rest if isinstance(terms, MatrixTerms) else terms
    arities = np.diff(terms.starts)
    if arities.max(initial=0) < BUDGET_VARIABLES:
        return False
    differs = np.diff(terms.values) != 0
    if len(terms.violations):
        differs |= np.diff(terms.violations) != 0
    (firsts, lasts), running = table_ends(terms, sizes), offsets(differs)
    is_budget = (running[lasts] - running[firsts] > 1) & (arities >= BUDGET_VARIABLES)
    return bool(2 * arities[is_budget].sum() > arities[arities > 2].sum())
