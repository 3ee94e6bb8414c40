"""SplitMix64, whose state is a field of a record."""

from typing import Protocol

import numpy as np

from ltga.engine.kernels.arrays import Indices
from ltga.engine.kernels.compile import inlined


class RandomSource(Protocol):
    random: np.uint64


@inlined
def random_bits(source: RandomSource) -> np.uint64:
    source.random += np.uint64(0x9E3779B97F4A7C15)
    bits = source.random
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def random_below(source: RandomSource, bound: int) -> int:
    return int(
        np.int64(((random_bits(source) >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))
    )


@inlined
def random_fraction(source: RandomSource) -> float:
    return float(random_bits(source) >> np.uint64(11)) * 2.0**-53


@inlined
def random_other(source: RandomSource, value: int, size: int) -> int:
    """Any value of the alphabet but this one, if it has another."""
    if size == 2:
        return 1 - value
    return (value + 1 + random_below(source, size - 1)) % size


@inlined
def shuffle(source: RandomSource, items: Indices, count: int) -> None:
    for last in range(count - 1, 0, -1):
        other = random_below(source, last + 1)
        items[last], items[other] = items[other], items[last]
