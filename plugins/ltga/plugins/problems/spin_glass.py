"""Ising spin glasses: a generated ±J torus, or any graph from a file."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ltga.engine import (
    Instance,
    Parameter,
    Problem,
    ProblemPlugin,
    SpecError,
    Terms,
    Variables,
    join_terms,
    uniform_terms,
)
from ltga.plugins.problems.edge_list import read_graph
from ltga.plugins.problems.generated import BITS, INSTANCE, generator


def build(file: Instance | None, n: int | None, instance: int | None, fields: bool) -> Problem:
    if file is None:
        return _torus(n or 100, instance or 0)
    if n is not None or instance is not None:
        raise SpecError("n and instance generate a spin glass, so they cannot go with a file")
    variables, edges = read_graph(file)
    loops = edges.loops
    if loops.any() and not fields:
        raise SpecError(
            f"line {edges.lines[loops][0]}: a spin is coupled to itself; if that stands for a "
            "field on it, set the parameter fields=true"
        )
    on_spins = uniform_terms(edges.ends[loops, :1], 1, np.outer(edges.weights[loops], [-1, 1]))
    couplings = _couplings(edges.ends[~loops], edges.weights[~loops])
    return Problem(variables, False, join_terms([couplings, on_spins]))


def _torus(n: int, instance: int) -> Problem:
    side = math.isqrt(n)
    if side * side != n:
        raise SpecError(f"n must be a square, such as {side**2} or {(side + 1) ** 2}, not {n}")
    grid = np.arange(n, dtype=np.int32).reshape(side, side)
    ends = np.stack([grid, np.roll(grid, -1, 1), grid, np.roll(grid, -1, 0)], -1).reshape(-1, 2)
    strengths = 2.0 * generator(instance).randint(2, size=len(ends)) - 1
    return Problem(Variables.parse(n), False, _couplings(ends, strengths))


def _couplings(ends: NDArray[np.int32], strengths: NDArray[np.float64]) -> Terms:
    return uniform_terms(ends, 1, np.outer(strengths, [-1, 1, -1]))


plugin = ProblemPlugin(
    "Ising spin glass, from an edge list or a generated 2D torus with couplings of +1 and -1: "
    "minimise -sum(J * s[i] * s[j]). Bit 0 is spin +1.",
    build,
    (
        replace(BITS, description="Spins to generate: a square, or 100.", default=None, minimum=4),
        replace(INSTANCE, default=None),
        Parameter("fields", bool, "Read a line 'i i h' as a field, adding -h * s[i].", False),
    ),
    instance="optional",
)
