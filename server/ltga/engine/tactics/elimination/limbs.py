"""Values and violations as integers of several words, in which no sum of terms is rounded."""

import math

import numpy as np

from ltga.engine.fitness.terms.objective import Objective
from ltga.engine.kernels.arrays import Doubles, Longs


def limb_bits(terms: int) -> int:
    """So few that the limbs of all terms add up, and two sums subtract, with no carry."""
    return 61 - terms.bit_length()


def exact_scores(objective: Objective, most_limbs: int) -> Longs | None:
    """A row beside the entries for each limb, the least significant first; None if too many."""
    terms = objective.terms
    limbs: list[Longs] = []
    for entries in (-terms.violations, terms.values * objective.sign):
        # A spare limb's worth of room at the top keeps the values' carry out of the violations.
        exponent = _exponent(entries) + len(terms).bit_length() + 1
        while entries.any():
            if len(limbs) >= most_limbs:
                return None
            exponent -= limb_bits(len(terms))
            digits = np.trunc(np.ldexp(entries, -exponent))
            entries -= np.ldexp(digits, exponent)
            limbs.append(digits.astype(np.int64))
    return np.stack(limbs[::-1])


def _exponent(entries: Doubles) -> int:
    return math.frexp(max(entries.max(initial=0), -entries.min(initial=0)))[1]
