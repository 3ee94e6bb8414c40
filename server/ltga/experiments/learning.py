"""Fits the model of the metric `learned` to the linkage trees of earlier runs."""

import json
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.cluster.hierarchy import cophenet

from ltga.core.errors import SpecError
from ltga.core.update import Merge
from ltga.engine import PairMetric, Problem, Sample, Structure, load_metric
from ltga.experiments.linkage_matrix import linkage_matrix

FARTHEST = 8  # Pairs more terms apart than this count as this far.


def fit_model(examples: Iterable[tuple[Problem, Sequence[Merge]]]) -> str:
    """The mean distance at which the trees join two variables, by how many terms lie between."""
    totals, counts = np.zeros((2, FARTHEST + 1))
    for problem, tree in examples:
        if len(tree or ()) != len(problem.variables) - 1 or not tree:
            raise SpecError("each example needs a tree over its problem's variables: report_tree")
        hops = np.minimum(_hops(problem), FARTHEST)
        totals += np.bincount(hops, cophenet(linkage_matrix(tree)), FARTHEST + 1)
        counts += np.bincount(hops, minlength=FARTHEST + 1)
    seen = np.flatnonzero(counts)
    if not len(seen):
        raise SpecError("a model needs at least one example")
    means = np.interp(range(1, FARTHEST + 1), seen, totals[seen] / counts[seen])
    return json.dumps(means.round(4).tolist())


def _hops(problem: Problem) -> np.ndarray:
    sizes = problem.variables.sizes
    metric = load_metric("structure").build(Structure(problem.variables, problem.terms))
    assert isinstance(metric, PairMetric)
    first, second = np.array(np.triu_indices(len(sizes), 1), np.uint32)
    nobody = Sample(np.empty((0, len(sizes)), np.uint8), sizes)
    return np.asarray(metric.distances(nobody, first, second), np.intp)
