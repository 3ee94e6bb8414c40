"""Turns fitness of any scale and skew into targets that suit a Gaussian process."""

import numpy as np

from ltga.engine.kernels.arrays import Doubles


def scores(values: Doubles) -> Doubles:
    """With mean 0 and deviation 1, in the values' order; all 0 if the values are alike.

    Ranks tell the good values apart when a few bad ones are huge. The values themselves show a
    breakthrough for what it is. A score is half each.
    """
    quantiles = quantiles_of(values)
    normal = quantiles**0.14 - (1 - quantiles) ** 0.14  # Tukey's lambda, for the normal's inverse
    return standardized(standardized(normal) + standardized(values))


def quantiles_of(values: Doubles) -> Doubles:
    """Between 0 and 1, with a mean of a half. Equal values share one."""
    ordered = np.sort(values)
    below = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
    return below / (2 * len(values))


def standardized(values: Doubles) -> Doubles:
    scaled = values / (np.abs(values).max() or 1.0)  # or their squares could overflow
    centred = scaled - scaled[0]  # so that equal values give exact zeros
    centred -= centred.mean()
    standard: Doubles = centred / (np.sqrt(centred @ centred / len(values)) or 1.0)
    return standard
