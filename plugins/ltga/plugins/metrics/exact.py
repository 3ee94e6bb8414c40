"""Normalised variation of information between whole clusters (the 2011 report's equation 1)."""

import numpy as np

from ltga.engine import (
    Bytes,
    ClusterMetric,
    Floats,
    Indices,
    Ints,
    MetricPlugin,
    Sample,
    Words,
    kernel,
)
from ltga.plugins.metrics.pairwise import variation_of_information

_MIX = np.uint64(0x9E3779B97F4A7C15)


def distances(sample: Sample, clusters: Indices, chosen: int) -> Floats:
    count, population = int(clusters.max()) + 1, len(sample.solutions)
    keys = np.zeros((count, population), np.uint64)
    _hash_patterns(sample.columns, clusters, keys)
    slots = 4 << population.bit_length()
    table, counts = np.zeros(slots, np.uint64), np.zeros(slots, np.int32)
    alone, together = np.empty((2, count), np.float32)
    used = np.empty(population, np.uint32)
    _entropies(keys, np.zeros_like(keys[0]), sample.surprise, table, counts, used, alone)
    _entropies(keys, keys[chosen] * _MIX, sample.surprise, table, counts, used, together)
    return variation_of_information(alone + alone[chosen], together)


@kernel
def _hash_patterns(columns: Bytes, clusters: Indices, keys: Words) -> None:
    """A 64-bit key for each solution's values on each cluster."""
    for variable in range(len(clusters)):
        key, column = keys[clusters[variable]], columns[variable]
        for row in range(len(key)):
            mixed = (key[row] + np.uint64(column[row]) + np.uint64(variable * 256)) * _MIX
            key[row] = mixed ^ (mixed >> np.uint64(29))


@kernel
def _entropies(
    keys: Words,
    beside: Words,
    surprise: Floats,
    table: Words,
    counts: Ints,
    used: Indices,
    out: Floats,
) -> None:
    last = len(table) - 1
    for cluster in range(len(keys)):
        distinct = 0
        for row in range(len(beside)):
            key = keys[cluster, row] + beside[row]
            slot = np.int64((key * _MIX) >> np.uint64(40)) & last
            while counts[slot] and table[slot] != key:
                slot = (slot + 1) & last
            if not counts[slot]:
                table[slot], used[distinct] = key, slot
                distinct += 1
            counts[slot] += 1
        entropy = 0.0
        for i in range(distinct):
            entropy += surprise[counts[used[i]]]
            counts[used[i]] = 0
        out[cluster] = entropy


plugin = MetricPlugin(
    "Normalised variation of information between whole clusters. Slow.",
    lambda structure: ClusterMetric(distances),
)
