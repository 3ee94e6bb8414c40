"""Weighted partial MaxSAT."""

import numpy as np
from numpy.typing import NDArray

from ltga.engine import Instance, Problem, ProblemPlugin, Terms, check_entries, offsets, pack_terms
from ltga.plugins.problems.dimacs import HARD, Clauses, read_dimacs


def build(file: Instance) -> Problem:
    variables, clauses = read_dimacs(file)
    return Problem(variables, False, _terms(clauses, len(variables)))


def _terms(clauses: Clauses, n: int) -> Terms:
    """A clause is a table over its count of true literals, which costs only at 0."""
    kept, owners, members, negated = _simplify(clauses, n)
    lengths = np.bincount(owners, minlength=len(kept))[kept]
    origins = np.bincount(owners[negated], minlength=len(kept))[kept]
    table_starts = offsets(lengths + 1)
    check_entries(int(table_starts[-1]))
    weights, unsatisfied = clauses.weights[kept], table_starts[:-1]
    hard = weights == HARD
    values = np.zeros(table_starts[-1])
    values[unsatisfied[~hard]] = weights[~hard]
    violations = np.zeros(len(values) if hard.any() else 0)
    violations[unsatisfied[hard]] = 1
    strides = np.where(negated, np.int32(-1), np.int32(1))
    return pack_terms(offsets(lengths), members, strides, table_starts, values, violations, origins)


def _simplify(
    clauses: Clauses, n: int
) -> tuple[NDArray[np.bool_], NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]]:
    """Which clauses are not tautologies, and each distinct literal's clause, variable and sign."""
    keys = np.repeat(np.arange(len(clauses.weights)) * n, np.diff(clauses.starts))
    keys = 2 * (keys + np.abs(clauses.literals) - 1) + (clauses.literals < 0)
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    negated, places = keys % 2 == 1, keys // 2
    owners, members = np.divmod(places, n)
    kept = np.ones(len(clauses.weights), np.bool_)
    kept[owners[np.diff(places, prepend=-1) == 0]] = False
    stays = kept[owners]
    return kept, owners[stays], members[stays], negated[stays]


plugin = ProblemPlugin(
    "MaxSAT from DIMACS CNF or WCNF: minimise the weight of the unsatisfied soft clauses. "
    "Each unsatisfied hard clause is a violation of 1.",
    build,
    instance="required",
)
