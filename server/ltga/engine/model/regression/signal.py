"""Whether there is anything to fit. That shows long before any one term does."""

import math

import numpy as np

from ltga.engine.kernels.arrays import Doubles
from ltga.engine.model.regression.design import Design

DEVIATIONS = 2.5  # of the sum of all energies
LOG_ODDS = 5.0  # of the greatest
GRID = 64  # Whole numbers add up exactly, in whatever order BLAS and its threads take them.
CHUNK = 2048


def has_signal(design: Design, scores: Doubles) -> bool:
    """Whether the single variables, or the pairs, explain more than noise would."""
    whole, columns = np.round(GRID * scores), len(design.owners)
    sums = np.zeros((columns, columns))
    for start in range(0, len(whole), CHUNK):
        contrasts = design.contrasts[start : start + CHUNK, :columns].astype(np.float64)
        sums += (contrasts.T * whole[start : start + CHUNK]) @ contrasts
    energy = sums**2 * np.outer(design.weights, design.weights) / (whole**2).sum()
    owners = design.owners[:-1]
    singles, pairs = energy[-1, :-1], energy[:-1, :-1][owners[:, np.newaxis] < owners]
    return _exceeds_noise(singles) or _exceeds_noise(pairs)


def _exceeds_noise(energies: Doubles) -> bool:
    count = max(len(energies), 1)
    if energies.max(initial=0) > 2 * (math.log(count) + LOG_ODDS):
        return True
    return bool((energies - 1).sum() > DEVIATIONS * math.sqrt(2 * count))
