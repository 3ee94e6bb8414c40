"""Ising spin glasses: a generated ±J torus, or any graph from a file."""

import math
from dataclasses import replace

import numpy as np

from ltga.engine import (
    Instance,
    Parameter,
    Problem,
    ProblemPlugin,
    SpecError,
    Terms,
    join_terms,
    uniform_terms,
)
from ltga.plugins.problems.edge_list import Edges
from ltga.plugins.problems.generated import BITS, INSTANCE, generator
from ltga.plugins.problems.graph import FORMAT, HEADING, read_graph
from ltga.plugins.problems.words import bits

SPINS = (1, -1)  # what bits 0 and 1 stand for


def build(
    file: Instance | None,
    n: int | None,
    instance: int | None,
    fields: bool,
    sign: str,
    format: str | None,
    heading: bool | None,
) -> Problem:
    if file is None:
        edges, names = _torus(n or 100, instance or 0), list[str]()
    elif n is None and instance is None:
        edges, names, _ = read_graph(file, format, heading)
    else:
        raise SpecError("n and instance generate a spin glass, so they cannot go with a file")
    if edges.loops.any() and not fields:
        raise SpecError(
            f"{edges.place(int(edges.loops.argmax()))}: a spin is coupled to itself; if that "
            "stands for a field on it, set the parameter fields=true"
        )
    signed = edges if sign == "plus" else edges._replace(weights=-edges.weights)
    return Problem(bits(edges.vertices, names, SPINS), False, ising_terms(signed, SPINS))


def ising_terms(edges: Edges, spins: tuple[int, int]) -> Terms:
    """The sum of w * s[i] * s[j] over the edges, and of w * s[i] over the loops."""
    loops = edges.loops
    couplings = uniform_terms(edges.ends[~loops], 1, np.outer(edges.weights[~loops], [1, -1, 1]))
    fields = uniform_terms(edges.ends[loops, :1], 1, np.outer(edges.weights[loops], spins))
    return join_terms([couplings, fields]) if len(fields) else couplings


def _torus(n: int, instance: int) -> Edges:
    side = math.isqrt(n)
    if side * side != n:
        raise SpecError(f"n must be a square, such as {side**2} or {(side + 1) ** 2}, not {n}")
    grid = np.arange(n, dtype=np.int32).reshape(side, side)
    ends = np.stack([grid, np.roll(grid, -1, 1), grid, np.roll(grid, -1, 0)], -1).reshape(-1, 2)
    return Edges(n, ends, 2.0 * generator(instance).randint(2, size=len(ends)) - 1)


plugin = ProblemPlugin(
    "Ising spin glass, from a graph or a generated 2D torus with couplings of +1 and -1: "
    "minimise -sum(J * s[i] * s[j]). Bit 0 is spin +1.",
    build,
    (
        replace(BITS, description="Spins to generate: a square, or 100.", default=None, minimum=4),
        replace(INSTANCE, default=None),
        Parameter("fields", bool, "Read a line 'i i h' as a field, adding -h * s[i].", False),
        Parameter(
            "sign",
            str,
            "The sign before the sums of couplings and fields. dimod has plus.",
            "minus",
            choices=("minus", "plus"),
        ),
        FORMAT,
        HEADING,
    ),
    instance="optional",
)
