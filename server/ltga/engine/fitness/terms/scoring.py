"""Turns values and violations into one 64-bit score, in which any violation outweighs all value."""

import math
from typing import NamedTuple

import numpy as np

from ltga.core.matrix_terms import MatrixTerms
from ltga.core.terms import Terms
from ltga.engine.fitness.terms.landscape import (
    Landscape,
    largest_sum,
    unscored_landscape,
    with_scores,
)
from ltga.engine.kernels.arrays import Doubles, Ints, Longs

SCORE_BITS = 61  # leaves room for the difference of two scores
MOST_EXACT_STEPS = 2**30  # Beside real values, which keep the other bits.
ROUNDED_STEPS, ROUNDED_STEPS_PER_TERM = 2**20, 2**8


class Scoring(NamedTuple):
    scale: float  # score for a unit of value
    penalty: int  # score for a step of violation; more than any difference in value
    steps: Longs  # beside the scores: how many such penalties each has; empty if none has any
    has_exact_values: bool
    has_exact_violations: bool

    @property
    def is_exact(self) -> bool:
        """Whether scores order all solutions as exact sums would."""
        return self.has_exact_values and self.has_exact_violations


def build_landscape(terms: Terms, sizes: Ints, sign: float) -> tuple[Landscape, Scoring]:
    pairs, pair_bound = np.empty((0, 0)), 0.0
    if isinstance(terms, MatrixTerms):
        pairs, pair_bound = terms.pairs, float(terms.row_sums.sum()) / 2
        terms = terms.rest
    landscape = unscored_landscape(terms, sizes, pairs)
    value_bits = math.frexp(largest_sum(landscape, terms.values) + pair_bound or 1.0)[1]
    steps, has_exact_violations, bits = np.empty(0, np.int64), True, SCORE_BITS
    if terms.violations.any():
        is_whole = value_bits <= 53 and (terms.values == np.rint(terms.values)).all()
        room = 2 ** min(SCORE_BITS - 1 - value_bits, 53) - 1 if is_whole else MOST_EXACT_STEPS
        steps, has_exact_violations = _steps(landscape, terms.violations, room)
        bits -= int(largest_sum(landscape, steps.astype(np.float64))).bit_length() + 1
    scale = math.ldexp(1.0, min(bits - value_bits, 1000))
    np.rint(terms.values * (sign * scale), out=landscape.scores, casting="unsafe")
    has_exact_values = not len(pairs) and (landscape.scores / (sign * scale) == terms.values).all()
    penalty = 2 ** (bits + 1)
    if len(steps):
        landscape.scores[:] -= steps * penalty
    scoring = Scoring(scale, penalty, steps, bool(has_exact_values), has_exact_violations)
    return with_scores(landscape._replace(pair_scale=sign * scale), landscape.scores), scoring


def _steps(landscape: Landscape, violations: Doubles, room: int) -> tuple[Longs, bool]:
    """Violations as whole numbers whose sum fits in `room`, and whether they are exact."""
    broken = np.flatnonzero(violations)
    levels, ranks = np.unique(violations[broken], return_inverse=True)
    total, unit = largest_sum(landscape, violations), _common_unit(levels)
    steps = np.zeros(len(violations))
    if total <= room * unit and levels[-1] <= 2**53 * unit:
        return (violations / unit).astype(np.int64), True
    # Proportion alone would flatten a count beside a constraint in bytes. Rank alone would not
    # tell a large violation from a small one. So each gets half of the steps.
    steps[broken] = ranks + 1
    by_rank = largest_sum(landscape, steps)
    wanted = max(ROUNDED_STEPS, ROUNDED_STEPS_PER_TERM * len(landscape.bases))
    half = max(min(wanted, room), min(2 * by_rank, ROUNDED_STEPS)) // 2
    steps = np.ceil(steps * min(half / by_rank, 1.0)) + np.floor(
        violations / levels[-1] * (half * (levels[-1] / total))
    )
    return steps.astype(np.int64), False


def _common_unit(levels: Doubles) -> float:
    """The largest number that divides them all. A double is an odd number times a power of 2."""
    fractions, exponents = np.frexp(levels)
    mantissas = np.ldexp(fractions, 53).astype(np.int64)
    lowest_bits = mantissas & -mantissas
    powers = np.ldexp(lowest_bits.astype(np.float64), exponents - 53)
    return float(powers.min() * np.gcd.reduce(mantissas // lowest_bits))
