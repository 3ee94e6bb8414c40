"""What a metric plugin builds. Distances are finite and not negative; 0 means inseparable."""

from collections.abc import Callable
from dataclasses import dataclass

from numpy.typing import ArrayLike

from ltga.engine.kernels.arrays import Indices
from ltga.engine.linkage.sample import Sample


@dataclass(frozen=True)
class PairMetric:
    """`distances(sample, first, second)` scores each pair `first[i]`, `second[i]`.

    The pairs come in chunks: all there are, or the edges of a sparse graph. Clusters are merged
    by average linkage.
    """

    distances: Callable[[Sample, Indices, Indices], ArrayLike]


@dataclass(frozen=True)
class ClusterMetric:
    """`distances(sample, clusters, chosen)` scores cluster `chosen` against each cluster.

    `clusters[v]` is the cluster of variable v, numbered from 0 without gaps. The closest two are
    merged, one pair at a time.
    """

    distances: Callable[[Sample, Indices, int], ArrayLike]


Metric = PairMetric | ClusterMetric
