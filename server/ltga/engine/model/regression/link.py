"""Undoes whatever monotone function has bent a sum."""

import math
from statistics import NormalDist

import numpy as np

from ltga.engine.kernels.arrays import Doubles

INDEPENDENT = 1e-7  # Less than this, left of a column by the earlier ones, is rounding.


def straightened(answers: Doubles) -> tuple[Doubles, list[Doubles]]:
    """Normal scores, and orthonormal curves of the answers that a fit may add to them.

    A sum of many terms is about normal, so the scores undo most of any bend, and tame outliers.
    The curves take up the rest; with them, the answers themselves are within reach.
    """
    _, ranks, counts = np.unique(answers, return_inverse=True, return_counts=True)
    quantiles = (np.cumsum(counts) - counts / 2) / len(answers)
    scores = np.array(list(map(NormalDist().inv_cdf, quantiles.tolist())))[ranks]
    plain = (answers - answers.mean()) / np.ptp(answers)
    plain /= plain.std()
    basis: list[Doubles] = []
    for column in (np.ones(len(answers)), scores, plain, plain**2, plain**3, scores**2, scores**3):
        remove(basis, column := column.copy())
        if (length := math.sqrt((column * column).mean())) > INDEPENDENT:
            basis.append(column / length)
    return basis[1], basis[2:]


def remove(curves: list[Doubles], residual: Doubles) -> None:
    """Not by a dot product, whose order of summing would depend on BLAS and its threads."""
    for curve in curves:
        residual -= curve * (curve * residual).mean()
