from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cophenet, is_valid_linkage, linkage
from scipy.spatial.distance import squareform
from tests.support.engine import quick

from ltga.engine.accounts.clock import Clock
from ltga.engine.linkage.dense import link_densely
from ltga.engine.linkage.greedy import link_greedily
from ltga.engine.linkage.sparse import link_sparsely

CLOCK = Clock()
seeds = st.integers(0, 2**32)


def random_distances(rng, count):
    return squareform(rng.random(count * (count - 1) // 2, np.float32) + np.float32(0.01))


def shuffled(rng, count):
    return rng.permutation(count).astype(np.uint32)


def dense_tree(matrix, rng):
    return link_densely(lambda a, b: matrix[a, b], shuffled(rng, len(matrix)), CLOCK.poller)


def greedy_tree(matrix, rng):
    def mean_distances(clusters, chosen):
        rows = matrix[clusters == chosen].astype(float)
        return np.array([rows[:, clusters == other].mean() for other in np.unique(clusters)])

    return link_greedily(mean_distances, shuffled(rng, len(matrix)))


def as_scipy(tree):
    merges = tree.report()
    sizes = [1] * (len(merges) + 1)
    for merge in merges:
        sizes.append(sizes[merge.left] + sizes[merge.right])
    rows = zip(merges, sizes[len(merges) + 1 :], strict=True)
    return np.array([[m.left, m.right, m.distance, size] for m, size in rows])


def assert_average_linkage(tree, matrix):
    expected = linkage(squareform(matrix.astype(float)), "average")
    assert is_valid_linkage(as_scipy(tree))
    np.testing.assert_allclose(cophenet(as_scipy(tree)), cophenet(expected), rtol=1e-4)


def sets_of(masks):
    slices = zip(masks.starts, masks.ends, strict=True)
    return [frozenset(masks.order[start:end].tolist()) for start, end in slices]


@quick
@given(seeds, st.sampled_from([2, 3, 5, 17, 33, 70, 300]))
def test_dense_trees_are_scipys_average_linkage(seed, count):
    rng = np.random.default_rng(seed)
    matrix = random_distances(rng, count)
    assert_average_linkage(dense_tree(matrix, rng), matrix)


@quick
@given(seeds, st.integers(2, 60), st.sampled_from([0.03, 0.2, 1.0]))
def test_sparse_trees_are_average_linkage_with_missing_pairs_at_the_ceiling(seed, count, density):
    rng = np.random.default_rng(seed)
    matrix = random_distances(rng, count)
    first, second = np.nonzero(np.triu(rng.random((count, count)) < density, 1))
    distances = matrix[first, second]
    edges = first.astype(np.uint32), second.astype(np.uint32)
    tree = link_sparsely(*edges, distances, shuffled(rng, count), CLOCK.poller)
    filled = (1 - np.eye(count)) * (1.25 * distances.max() if len(distances) else 1.0)
    filled[first, second] = filled[second, first] = distances
    assert_average_linkage(tree, filled)


@quick
@given(seeds, st.integers(2, 14))
def test_greedy_merging_by_a_cluster_metric_is_scipys(seed, count):
    rng = np.random.default_rng(seed)
    matrix = random_distances(rng, count)
    assert_average_linkage(greedy_tree(matrix, rng), matrix)


@quick
@given(seeds, st.integers(2, 16), st.sampled_from([dense_tree, greedy_tree]))
def test_among_ties_each_merge_still_joins_two_closest_clusters(seed, count, link):
    rng = np.random.default_rng(seed)
    matrix = np.round(random_distances(rng, count) * 2)
    clusters = {leaf: [leaf] for leaf in range(count)}
    for node, merge in enumerate(link(matrix, rng).report(), count):
        least = min(matrix[np.ix_(*pair)].mean() for pair in combinations(clusters.values(), 2))
        pair = clusters.pop(merge.left), clusters.pop(merge.right)
        assert [matrix[np.ix_(*pair)].mean(), merge.distance] == pytest.approx([least] * 2, 1e-5)
        clusters[node] = pair[0] + pair[1]


@pytest.mark.parametrize("link", [dense_tree, greedy_tree])
def test_ties_give_a_balanced_tree_that_depends_on_the_seed(link):
    block = np.arange(64) // 4
    matrix = np.where(block[:, None] == block, 1, 64).astype(np.float32)
    first, again, other = (
        sets_of(link(matrix, np.random.default_rng(seed)).top_down()) for seed in (0, 0, 1)
    )
    assert Counter(map(len, first)) == {1: 64, 2: 32, 4: 16, 8: 8, 16: 4, 32: 2}
    assert first == again and set(first) != set(other)


@quick
@given(seeds, st.integers(1, 40))
def test_masks_are_every_node_but_the_root_even_among_ties(seed, count):
    rng = np.random.default_rng(seed)
    tree = dense_tree(np.round(random_distances(rng, count) * 2), rng)
    nodes = [frozenset([leaf]) for leaf in range(count)]
    for merge in tree.report():
        nodes.append(nodes[merge.left] | nodes[merge.right])
    rising, falling = sets_of(tree.smallest_first(rng)), sets_of(tree.top_down())
    assert nodes[-1] == frozenset(range(count))
    assert set(rising) == set(falling) == set(nodes[:-1])
    assert [len(mask) for mask in rising] == sorted(len(node) for node in nodes[:-1])
    assert not any(mask < later for i, mask in enumerate(falling) for later in falling[i:])


@pytest.mark.parametrize("zero", [0.0, -0.0])
def test_pruning_keeps_inseparable_blocks_whole(zero):
    rng = np.random.default_rng(0)
    block = np.arange(9) // 3
    matrix = np.where(block[:, None] == block, zero, 1).astype(np.float32)
    masks = sets_of(dense_tree(matrix, rng).smallest_first(rng, prune=True))
    assert set(masks[:3]) == {frozenset(range(start, start + 3)) for start in (0, 3, 6)}
