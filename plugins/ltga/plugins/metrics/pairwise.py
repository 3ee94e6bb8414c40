"""Normalised variation of information between two variables (the 2011 report's section 3.1)."""

import numpy as np

from ltga.engine import Floats, Indices, MetricPlugin, PairMetric, Sample


def variation_of_information(apart: Floats, together: Floats) -> Floats:
    """2 - (H(a) + H(b)) / H(a, b). Where both are constant it is undefined, and taken as 0."""
    distances: Floats = (2 * together - apart) / np.maximum(together, np.float32(1e-30))
    return np.maximum(distances, 0, out=distances)


def distances(sample: Sample, first: Indices, second: Indices) -> Floats:
    return variation_of_information(*sample.entropies(first, second))


plugin = MetricPlugin(
    "Normalised variation of information between pairs of variables.",
    lambda structure: PairMetric(distances),
)
