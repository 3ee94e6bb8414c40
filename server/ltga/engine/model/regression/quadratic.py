"""Least squares for every pair of bits at once, where so many interact that none stands out."""

from itertools import combinations

import numpy as np

from ltga.engine.kernels.arrays import Doubles
from ltga.engine.model.regression.design import Design
from ltga.engine.model.regression.tables import FLOOR, Tables

SAMPLES_PER_PAIR = 1.25  # With fewer, conjugate gradients take too long to converge.
MOST_STEPS, STALLED = 150, 0.99


def samples_for_all_pairs(design: Design) -> float:
    bits = len(design.sizes)
    return SAMPLES_PER_PAIR * bits * (bits + 1) / 2 if (design.sizes == 2).all() else np.inf


def fit_all_pairs(design: Design, target: Doubles) -> tuple[Tables, float]:
    """The tables but for a constant, and the share of the variance that they leave unexplained."""
    bits = len(design.sizes)
    signs = design.contrasts[:, : bits + 1].astype(np.float32)  # The last is a constant.
    is_free = np.triu(np.ones((bits + 1,) * 2, np.float32), 1)
    is_free[-1, -1] = 1
    weights, direction = np.zeros((2, *is_free.shape), np.float32)
    residual = ((target - target.mean()) / target.std()).astype(np.float32)
    slope_squares, squares = np.inf, np.inf
    for _ in range(MOST_STEPS):
        slope = (signs.T * residual) @ signs * is_free
        before, slope_squares = slope_squares, float((slope * slope).sum())
        direction = slope + slope_squares / before * direction
        change = np.einsum("ij,ij->i", signs @ direction, signs)
        step = slope_squares / (float(change @ change) or 1.0)
        weights += step * direction
        residual -= step * change
        before, squares = squares, float(residual @ residual)
        if squares > STALLED * before or squares < FLOOR**1.5 * len(target):
            break
    scaled, sign = weights.astype(np.float64) * target.std(), np.array([1.0, -1.0])
    tables: Tables = {(bit,): scaled[bit, -1] * sign for bit in range(bits)}
    product = np.outer(sign, sign).ravel()
    tables |= {pair: scaled[pair] * product for pair in combinations(range(bits), 2)}
    return tables, squares / (len(target) - float(is_free.sum()))
