"""How strongly the terms tie two variables together, directly and through others.

Two variables are coupled by as much as a change of one alters what a change of the other gains.
Taken as springs, the couplings give every pair a correlation: chains that agree add to it, and
frustrated ones cancel.
"""

import numpy as np
from numpy.typing import NDArray

from ltga.engine import MetricPlugin, PairMetric, SpecError, Structure, Terms, check_limit

MAX_VARIABLES = 4_000  # A matrix of all pairs is inverted.
MAX_PAIRS = 1_000_000
CONTEXTS = 256  # random solutions, at which the couplings are measured
DAMPING = 0.1  # Without it, all of an unfrustrated problem would be one rigid body.

Matrix = NDArray[np.float64]


def build(structure: Structure) -> PairMetric:
    if structure.terms is None:
        raise SpecError("metric coupling needs a problem's terms")
    check_limit("variables for the metric coupling", len(structure.variables), MAX_VARIABLES)
    springs = couplings(structure.terms, structure.variables.sizes)
    # A metric is not told the direction, and minimising turns every spring round.
    closeness = (_correlations(springs) + _correlations(-springs)) / 2
    # Rounded, or the linear algebra library's last digits would break ties.
    table = (1 - closeness).round(5).clip(0).astype(np.float32)
    return PairMetric(lambda sample, first, second: table[first, second])


def couplings(terms: Terms, sizes: NDArray[np.int32]) -> Matrix:
    """The root mean square of each pair's mixed second difference, with the sign of its mean."""
    count = len(sizes)
    owners = np.repeat(np.arange(len(terms)), np.diff(terms.starts))
    left, right = _places_in_one_term(terms, owners)
    ends = np.sort([terms.members[left], terms.members[right]], axis=0)
    pairs, pair_of = np.unique(np.ravel_multi_index(ends, (count, count)), return_inverse=True)
    values = terms.values
    if terms.violations.any():
        values = values + terms.violations * (np.ptp(values) + 1)
    sums, squares = np.zeros((2, len(pairs)))
    random = np.random.RandomState(0)
    for _ in range(CONTEXTS if len(left) else 0):
        solution = random.randint(sizes)
        moves = (solution + 1 + random.randint(np.maximum(sizes - 1, 1))) % sizes - solution
        offsets = np.bincount(owners, terms.strides * solution[terms.members], len(terms))
        here = (terms.bases + offsets.astype(np.int64))[owners[left]]
        steps, upward = terms.strides * moves[terms.members], np.sign(moves)[terms.members]
        a, b = steps[left], steps[right]
        mixed = (values[here + a + b] - values[here + a]) - (values[here + b] - values[here])
        differences = np.bincount(pair_of, mixed * upward[left] * upward[right])
        sums += differences
        squares += differences**2
    upper = np.zeros((count, count))
    upper.flat[pairs] = np.copysign(np.sqrt(squares / CONTEXTS), sums)
    return upper + upper.T


def _places_in_one_term(terms: Terms, owners: NDArray[np.int64]) -> NDArray[np.int64]:
    places = np.arange(len(owners))
    later = terms.starts[owners + 1] - places - 1
    check_limit("pairs within terms for the metric coupling", int(later.sum()), MAX_PAIRS)
    left = np.repeat(places, later)
    return np.array([left, left + 1 + np.arange(len(left)) - (np.cumsum(later) - later)[left]])


def _correlations(springs: Matrix) -> Matrix:
    stiffness = np.abs(springs).sum(axis=1) * (1 + DAMPING)
    covariance = np.linalg.inv(np.diag(np.where(stiffness > 0, stiffness, 1)) - springs)
    spread = np.sqrt(covariance.diagonal())
    correlations: Matrix = np.abs(covariance) / np.outer(spread, spread)
    return correlations


plugin = MetricPlugin("How strongly the terms' values tie variables, directly or in chains.", build)
