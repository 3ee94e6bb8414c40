"""Weighted Max-Cut."""

import numpy as np

from ltga.engine import Instance, Problem, ProblemPlugin, SpecError, uniform_terms
from ltga.plugins.problems.cells import extension
from ltga.plugins.problems.graph import FORMAT, HEADING, is_weighted, read_graph
from ltga.plugins.problems.words import bits


def build(file: Instance, format: str | None, heading: bool | None) -> Problem:
    edges, names, chosen = read_graph(file, format, heading)
    loops = edges.loops
    # Biq Mac and MQLib lay out a QUBO as they do a graph, but for its diagonal.
    is_like_qubo = extension(file) == ".sparse" or (loops.any() and is_weighted(file))
    if format is None and chosen == "gset" and is_like_qubo:
        sign = f"{edges.place(int(loops.argmax()))}: a loop" if loops.any() else "its extension"
        raise SpecError(
            f"{sign} suggests a QUBO, which the problem qubo reads with -p format=symmetric; "
            "if this is a graph, give -p format=gset"
        )
    terms = uniform_terms(edges.ends[~loops], 1, np.outer(edges.weights[~loops], [0, 1, 0]))
    return Problem(bits(edges.vertices, names), terms=terms)


plugin = ProblemPlugin(
    "Max-Cut of a graph: maximise the weight of the edges between the two sides.",
    build,
    (FORMAT, HEADING),
    instance="required",
)
