"""Learns a linkage tree from a population, by the run's metric."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ltga.core.errors import LtgaError
from ltga.engine.fault import fault_in_plugin
from ltga.engine.kernels.arrays import Bytes, Floats, Indices
from ltga.engine.kernels.poller import Poller
from ltga.engine.linkage.dense import CHUNK, link_densely
from ltga.engine.linkage.greedy import link_greedily
from ltga.engine.linkage.metric import ClusterMetric, Metric
from ltga.engine.linkage.sample import Sample
from ltga.engine.linkage.sparse import link_sparsely
from ltga.engine.linkage.structure import Structure
from ltga.engine.linkage.tree import Tree

FARTHEST = 1e37  # leaves float32 room to add distances
LINKED = 0.5  # of their distance


@dataclass
class Linkage:
    metric: Metric
    metric_name: str
    structure: Structure
    sparse: bool  # score only the pairs that share a term, if the metric scores pairs
    poller: Poller
    poll: Callable[[], None]
    latest: Tree | None = None  # of the whole population, or of the pyramid's lowest level
    _one_at_a_time: threading.Lock = field(default_factory=threading.Lock)

    def learn(self, solutions: Bytes, random: np.random.Generator) -> Tree:
        self.latest = self.learn_aside(solutions, random)
        return self.latest

    def learn_aside(
        self, solutions: Bytes, random: np.random.Generator, links: Bytes | None = None
    ) -> Tree:
        """`links` marks the pairs that a model has found to interact, and draws them together."""
        sizes = self.structure.variables.sizes
        sample = Sample(np.ascontiguousarray(solutions[:, : len(sizes)]), sizes)
        order = random.permutation(len(sample.sizes)).astype(np.uint32)

        def score_pairs(first: Indices, second: Indices) -> Floats:
            distances = self._score(len(first), sample, first, second)
            if links is not None:
                distances[links[first, second] > 0] *= LINKED
            return distances

        def score_clusters(clusters: Indices, chosen: int) -> Floats:
            return self._score(int(clusters.max()) + 1, sample, clusters, chosen)

        if isinstance(self.metric, ClusterMetric):
            return link_greedily(score_clusters, order)
        if not self.sparse:
            return link_densely(score_pairs, order, self.poller)
        first, second = self.structure.edges
        distances = np.empty(len(first), np.float32)
        for start in range(0, len(first), CHUNK):
            chunk = slice(start, start + CHUNK)
            distances[chunk] = score_pairs(first[chunk], second[chunk])
        return link_sparsely(first, second, distances, order, self.poller)

    def _score(self, count: int, *arguments: Any) -> Floats:
        self.poll()
        owner = f"the metric {self.metric_name}"
        try:
            with self._one_at_a_time:  # A plugin need not be safe for threads.
                distances = np.array(self.metric.distances(*arguments), np.float32)
        except (LtgaError, MemoryError):
            raise
        except Exception as error:
            raise LtgaError(f"{owner} failed: {fault_in_plugin(error)}") from error
        if distances.shape != (count,):
            each = "cluster" if isinstance(self.metric, ClusterMetric) else "pair"
            raise LtgaError(
                f"{owner} must give a distance for each {each}: the shape ({count},), "
                f"not {distances.shape}"
            )
        if not 0 <= distances.min() <= distances.max() < FARTHEST:
            wrong = distances[~((distances >= 0) & (distances < FARTHEST))][0]
            raise LtgaError(f"{owner} must give finite distances, none negative, not {wrong:g}")
        return distances


def tree_of(structure: Structure, poller: Poller) -> Tree:
    """From the terms alone: variables that share one are at distance 0."""
    first, second = structure.edges
    order = np.arange(len(structure.variables), dtype=np.uint32)
    return link_sparsely(first, second, np.zeros(len(first), np.float32), order, poller)
