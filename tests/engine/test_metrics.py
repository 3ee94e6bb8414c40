import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import shortest_path
from tests.support.engine import Tables, quick, search_of

from ltga.engine import LtgaError, PairMetric, Sample, Structure, Variables, load_metric

alphabets = st.lists(st.just(2), min_size=2, max_size=9) | st.lists(
    st.sampled_from([1, 2, 3, 7, 256]), min_size=2, max_size=9
)
populations = st.sampled_from([1, 2, 7, 64, 65, 200])
seeds = st.integers(0, 2**32)


def skewed_sample(seed, sizes, count):
    rng = np.random.default_rng(seed)
    solutions = (rng.random((count, len(sizes))) ** rng.integers(1, 9, len(sizes)) * sizes).astype(
        np.uint8
    )
    return Sample(solutions, np.array(sizes, np.int32))


def entropy(sample, variables):
    shares = np.unique(sample.solutions[:, variables], axis=0, return_counts=True)[1] / len(
        sample.solutions
    )
    return -(shares * np.log2(shares)).sum()


def equation_1(sample, first, second):
    joint = entropy(sample, [*first, *second])
    return 2 - (entropy(sample, first) + entropy(sample, second)) / joint if joint else 0.0


def every_pair(name, sample, structure=None):
    metric = load_metric(name).build(structure or Structure(Variables(sample.sizes)))
    first, second = (side.astype(np.uint32) for side in np.triu_indices(len(sample.sizes), 1))
    return zip(first, second, metric.distances(sample, first, second), strict=True)


@quick
@given(seeds, alphabets, populations)
def test_pairwise_is_equation_1_on_single_variables(seed, sizes, count):
    sample = skewed_sample(seed, sizes, count)
    for a, b, distance in every_pair("pairwise", sample):
        assert distance == pytest.approx(equation_1(sample, [a], [b]), abs=1e-5)


@quick
@given(seeds, alphabets, populations)
def test_mutual_information_falls_as_variables_share_more(seed, sizes, count):
    sample = skewed_sample(seed, sizes, count)
    for a, b, distance in every_pair("mutual-information", sample):
        shared = entropy(sample, [a]) + entropy(sample, [b]) - entropy(sample, [a, b])
        assert distance == pytest.approx(np.log2(max(sizes)) - shared, abs=1e-5)


@quick
@given(seeds, alphabets, populations)
def test_exact_is_equation_1_on_clusters(seed, sizes, count):
    sample = skewed_sample(seed, sizes, count)
    labels = np.random.default_rng(seed).integers(4, size=len(sizes))
    clusters = np.unique(labels, return_inverse=True)[1].astype(np.uint32)
    metric = load_metric("exact").build(Structure(Variables(sample.sizes)))
    members = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
    expected = [equation_1(sample, members[0], other) for other in members]
    assert metric.distances(sample, clusters, 0) == pytest.approx(expected, abs=1e-5)


@quick
@given(seeds, st.integers(2, 25), st.integers(1, 15))
def test_structure_is_the_shortest_path_or_n(seed, count, terms):
    tables = Tables(seed, [2] * count, terms)
    joined = np.zeros((count, count))
    for members, *_ in tables.terms:
        joined[np.ix_(members, members)] = 1
    expected = np.minimum(shortest_path(joined, unweighted=True), count)
    problem = tables.problem()
    sample = skewed_sample(seed, tables.sizes, 2)
    for a, b, distance in every_pair(
        "structure", sample, Structure(problem.variables, problem.terms)
    ):
        assert distance == expected[a, b]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda: [1.0], r"for each pair: the shape \(3,\), not \(1,\)"),
        (lambda: [1.0, np.nan, 1.0], "none negative, not nan"),
        (lambda: [1.0, -1.0, 1.0], "none negative, not -1"),
        (lambda: [np.inf] * 3, "none negative, not inf"),
        (lambda: np.ones(3).reshape(2), r"failed: ValueError.*\(test_metrics.py, line \d+\)"),
    ],
)
def test_a_metric_that_answers_nonsense_is_named_as_the_cause(answer, message):
    search = search_of(Tables(0, [2] * 3, 2).problem(), algorithm="ltga")
    search.linkage.metric = PairMetric(lambda sample, first, second: answer())
    with pytest.raises(LtgaError, match=f"the metric pairwise .*{message}"):
        search.linkage.learn(np.zeros((4, 3), np.uint8), search.random)
