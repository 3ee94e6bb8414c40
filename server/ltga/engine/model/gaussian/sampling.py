"""Candidates for a model to start from, and to choose among."""

import numpy as np
from numpy.typing import NDArray

from ltga.core.codec import Codec
from ltga.engine.kernels.arrays import Bytes, Doubles, Longs
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.random import random_below, random_fraction
from ltga.engine.kernels.records import Record

ONE_MORE = 0.4  # the chance that a mutant has yet another variable changed
REDRAWN = 0.4  # the share of an ordered variable's changes that may go anywhere
SHORTEST_STEP, LONGEST_STEP = 0.003, 0.5  # as shares of a range
ALL_AT_ONCE = 0.3  # the share of mutants in which every wide variable takes a step


class Stream(Record):
    random: np.uint64


def latin_hypercube(codec: Codec, count: int, random: np.random.Generator) -> Bytes:
    """Canonical rows, over which each variable is spread evenly."""
    strata = random.permuted(np.tile(np.arange(count), (len(codec.counts), 1)), axis=1).T
    return codec.canonical(codec.rows_at((strata + random.random(strata.shape)) / count))


def mutants(codec: Codec, parents: Bytes, random: np.random.Generator) -> Bytes:
    """A canonical row for each parent, near or far. A few come out as they were."""
    points, stream = codec.coordinates(parents), Stream()
    stream.random = np.uint64(random.bit_generator.random_raw())
    _mutate(points, 1 / codec.counts, codec.ordered, codec.wide, stream)
    return codec.canonical(codec.rows_at(points, parents))


@kernel
def _mutate(
    points: Doubles, spacings: Doubles, ordered: NDArray[np.bool_], wide: Longs, stream: Stream
) -> None:
    for point in points:
        reach = SHORTEST_STEP * (LONGEST_STEP / SHORTEST_STEP) ** random_fraction(stream)
        goes_on = True
        if len(wide) and random_fraction(stream) < ALL_AT_ONCE:
            for variable in wide:
                point[variable] += _step(stream, reach, spacings[variable])
            goes_on = random_fraction(stream) < ONE_MORE
        while goes_on:
            variable = random_below(stream, len(point))
            spacing = spacings[variable]
            if ordered[variable] and random_fraction(stream) > REDRAWN:
                point[variable] += _step(stream, reach, spacing)
            else:  # to any other value
                point[variable] += spacing / 2 + random_fraction(stream) * (1 - spacing)
                point[variable] %= 1.0
            goes_on = random_fraction(stream) < ONE_MORE


@inlined
def _step(stream: Stream, reach: float, least: float) -> float:
    step = reach * (2 * random_fraction(stream) - 1)
    return step + (least if step > 0 else -least)
