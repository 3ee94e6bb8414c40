"""How many digits a function's answers keep, judged from a few of them."""

import math
from typing import NamedTuple

import numpy as np

from ltga.engine.kernels.arrays import Doubles

MOST_DIGITS = 12  # More are as good as exact.
FEWEST_WHOLE_DIGITS = 5  # Shorter whole numbers that end in zeros are just round numbers.
FEWEST_STEPS = 50  # across the answers; a coarser grid is the function's own, or acts as noise


class Precision(NamedTuple):
    radix: int
    digits: int  # significant ones, or 0 if nothing is rounded


EXACT, SINGLE = Precision(2, 0), Precision(2, 24)


def precision_of(answers: Doubles) -> Precision:
    """A computed sum is seldom the very double that a short decimal reads as; a printed one is."""
    largest = np.abs(answers).max()
    is_single = largest < np.finfo(np.float32).max and (answers.astype(np.float32) == answers).all()
    are_whole = (answers % 1 == 0).all()
    if is_single and not are_whole:
        return SINGLE
    for digits in range(1, MOST_DIGITS + 1):
        if largest and all(float(f"{answer:.{digits}g}") == answer for answer in answers):
            step = 10.0 ** (math.floor(math.log10(largest)) + 1 - digits)
            is_cut = not are_whole or (step > 1 and digits >= FEWEST_WHOLE_DIGITS)
            if is_cut and np.ptp(answers) >= FEWEST_STEPS * step:
                return Precision(10, digits)
            break
    return SINGLE if is_single and largest >= 2**SINGLE.digits else EXACT
