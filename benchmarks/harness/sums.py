"""Shuffled and shifted sums of small tables, and the ways in which a black box spoils one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from harness.instances import TOLERANCE

NOISE = 0.05  # as a share of the standard deviation of random solutions
UNIT = math.pi / 3  # so that whole numbers have digits to lose


@dataclass(frozen=True)
class Sum:
    """Its values are positive, so that they can be bent."""

    members: np.ndarray  # a row of variables for each table
    tables: np.ndarray
    shift: np.ndarray
    optimum: float

    def __call__(self, bits: np.ndarray) -> float:
        return self.tables[self._terms, (bits ^ self.shift)[self.members] @ self._strides].sum()

    @property
    def size(self) -> int:
        return len(self.shift)

    @cached_property
    def _terms(self) -> np.ndarray:
        return np.arange(len(self.tables))

    @cached_property
    def _strides(self) -> np.ndarray:
        return 2 ** np.arange(self.members.shape[1])


def _disguised(members, tables, optimum: float, rng: np.random.Generator) -> Sum:
    size = members.max() + 1
    order, shift = rng.permutation(size), rng.integers(2, size=size)
    return Sum(order[members], UNIT * tables, shift, UNIT * optimum)


def trap(size: int, rng: np.random.Generator, width: int = 5) -> Sum:
    ones = np.bitwise_count(np.arange(2**width)).astype(int)
    tables = np.tile(np.where(ones == width, width, width - 1 - ones), (size // width, 1))
    return _disguised(np.arange(size).reshape(-1, width), tables, size, rng)


def nk(size: int, rng: np.random.Generator) -> Sum:
    """Random tables over each five neighbours. Dynamic programming gives the optimum."""
    tables, best = rng.random((size - 4, 32)), np.zeros(16)
    for table in tables:
        best = (table.reshape(2, 16) + best).reshape(16, 2).max(axis=1)
    return _disguised(np.arange(size - 4)[:, None] + np.arange(5), tables, best.max(), rng)


def glass(size: int, rng: np.random.Generator) -> Sum:
    """The satisfied bonds of a ±J torus. The optimum is that of a long search with its terms."""
    from ltga.engine import Term, additive_problem, solve

    grid = np.arange(size).reshape(math.isqrt(size), -1)
    bonds = np.concatenate([np.c_[grid.ravel(), np.roll(grid, 1, axis).ravel()] for axis in (0, 1)])
    tables = np.array([[1, 0, 0, 1], [0, 1, 1, 0]])[rng.integers(2, size=len(bonds))]
    terms = [Term(bond, t.reshape(2, 2)) for bond, t in zip(bonds.tolist(), tables, strict=True)]
    found = solve(additive_problem([2] * size, terms), seed=0, max_evaluations=500 * size)
    return _disguised(bonds, tables, found.best_fitness, rng)


SUMS = {"trap": trap, "nk": nk, "glass": glass, "trap7": lambda size, rng: trap(size, rng, 7)}


def sum_named(row: str, seed: int) -> Sum:
    """A row is a kind and a size, such as trap-100. Each seed has an instance of its own."""
    kind, size = row.split("-")
    return SUMS[kind](int(size), np.random.default_rng(seed))


# Each takes a value and a draw of noise.
FLAWS: dict[str, Callable[[float, Callable[[], float]], float]] = {
    "exact": lambda value, noise: value,
    "float32": lambda value, noise: float(np.float32(value)),
    "6 digits": lambda value, noise: float(f"{value:.6g}"),
    "logarithm": lambda value, noise: math.log(value),
    "root": lambda value, noise: math.sqrt(value),
    "1/x": lambda value, noise: -1 / value,
    "noise": lambda value, noise: value + noise(),
    "noisy=True": lambda value, noise: value + noise(),
}


class _Reached(BaseException):
    """Ends a run from inside its function, since noise would make a target meaningless."""


def evaluations_to_optimum(hidden: Sum, flaw: str, seed: int, limit: int, **settings) -> float:
    """Calls until the true optimum is first evaluated; infinity if that takes over `limit`."""
    from ltga.engine import solve

    rng, size, calls = np.random.default_rng([seed, 1]), hidden.size, 0
    deviation = np.std([hidden(bits) for bits in rng.integers(2, size=(500, size))])

    def black_box(bits: np.ndarray) -> float:
        nonlocal calls
        calls += 1
        if (value := hidden(bits)) >= hidden.optimum - TOLERANCE:
            raise _Reached
        return FLAWS[flaw](value, lambda: rng.normal(0, NOISE * deviation))

    noisy = flaw == "noisy=True"
    try:
        solve(black_box, variables=size, seed=seed, max_evaluations=limit, noisy=noisy, **settings)
    except _Reached:
        return calls
    return math.inf
