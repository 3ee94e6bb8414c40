"""QUBO in qbsolv's format."""

import numpy as np

from ltga.engine import Instance, Problem, ProblemPlugin, join_terms, uniform_terms
from ltga.plugins.problems.edge_list import first_row, read_edges
from ltga.plugins.problems.words import check_count, declared_bits, read_counts, unexpected

_HEADER = "the header 'p qubo TOPOLOGY VARIABLES NODES COUPLERS'"


def build(file: Instance) -> Problem:
    rows = file.rows(comments="cC")
    line, header = first_row(rows, _HEADER)
    if len(header) != 6 or header[:2] != ["p", "qubo"]:
        raise unexpected(line, _HEADER, header)
    count, nodes, couplers = read_counts(line, header, _HEADER, skip=3)
    variables = declared_bits(line, count)
    entries = read_edges(rows, range(count))
    diagonal = entries.loops
    check_count("nodes", nodes, entries.lines[diagonal], line)
    check_count("couplers", couplers, entries.lines[~diagonal], line)
    parts = [
        uniform_terms(entries.ends[diagonal, :1], 1, np.outer(entries.weights[diagonal], [0, 1])),
        uniform_terms(entries.ends[~diagonal], 1, np.outer(entries.weights[~diagonal], [0, 0, 1])),
    ]
    return Problem(variables, False, join_terms(parts))


plugin = ProblemPlugin(
    "QUBO from a qbsolv .qubo file: minimise sum(w * x[i] * x[j]).", build, instance="required"
)
