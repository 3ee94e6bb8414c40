"""Weighted Max-Cut."""

import numpy as np

from ltga.engine import Instance, Problem, ProblemPlugin, uniform_terms
from ltga.plugins.problems.edge_list import read_graph


def build(file: Instance) -> Problem:
    variables, edges = read_graph(file)
    cuttable = ~edges.loops
    by_ones = np.outer(edges.weights[cuttable], [0, 1, 0])
    return Problem(variables, terms=uniform_terms(edges.ends[cuttable], 1, by_ones))


plugin = ProblemPlugin(
    "Max-Cut from an edge list: maximise the weight of the edges between the two sides.",
    build,
    instance="required",
)
