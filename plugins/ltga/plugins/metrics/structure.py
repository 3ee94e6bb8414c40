"""The shortest chain of terms between two variables (the 2011 report's section 3.2)."""

import numpy as np

from ltga.engine import (
    Floats,
    Groups,
    Indices,
    Ints,
    MetricPlugin,
    PairMetric,
    Sample,
    SpecError,
    Structure,
    kernel,
)


def build(structure: Structure) -> PairMetric:
    if not structure.known:
        raise SpecError("metric structure needs a problem's terms, or its interactions")
    hops = np.full(len(structure.variables), -1, np.int32)
    queue = np.empty(len(hops), np.uint32)

    def distances(sample: Sample, first: Indices, second: Indices) -> Floats:
        assert structure.groups is not None
        found = np.empty(len(first), np.float32)
        _search(structure.groups, first, second, hops, queue, found)
        return found

    return PairMetric(distances)


@kernel
def _search(
    groups: Groups, first: Indices, second: Indices, hops: Ints, queue: Indices, found: Floats
) -> None:
    """A breadth-first search from each `first`, taken only as far as its pairs need."""
    head = tail = 0
    for pair in range(len(first)):
        if tail == 0:
            queue[0], hops[first[pair]], head, tail = first[pair], 0, 0, 1
        while hops[second[pair]] < 0 and head < tail:
            variable = queue[head]
            head += 1
            for link in range(groups.group_starts[variable], groups.group_starts[variable + 1]):
                group = groups.groups[link]
                for other in groups.members[groups.starts[group] : groups.starts[group + 1]]:
                    if hops[other] < 0:
                        hops[other], queue[tail] = hops[variable] + 1, other
                        tail += 1
        found[pair] = hops[second[pair]] if hops[second[pair]] >= 0 else len(hops)
        if pair + 1 == len(first) or first[pair + 1] != first[pair]:
            for reached in queue[:tail]:
                hops[reached] = -1
            tail = 0


plugin = MetricPlugin(
    "The shortest chain of terms, or known interactions, between variables.", build
)
