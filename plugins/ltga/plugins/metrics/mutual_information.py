"""Mutual information between two variables, as in Thierens and Bosman's slides."""

import math

import numpy as np

from ltga.engine import Floats, Indices, MetricPlugin, PairMetric, Sample, Structure


def build(structure: Structure) -> PairMetric:
    # Average linkage merges alike for any constant; this one keeps distances from going negative.
    most = math.log2(structure.variables.sizes.max())

    def distances(sample: Sample, first: Indices, second: Indices) -> Floats:
        apart, together = sample.entropies(first, second)
        return np.maximum(most - (apart - together), 0, dtype=np.float32)

    return PairMetric(distances)


plugin = MetricPlugin(
    "The most information that two variables can share, less what they do.", build
)
