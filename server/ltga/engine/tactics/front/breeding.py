"""Breeds from the front's members, which also reaches the parts that no weighted sum favours.

Each operator is used as often as its children have lately added to the front.
"""

from collections.abc import Callable
from typing import Self

import numpy as np
from msgspec import field
from numpy.random import Generator

from ltga.core.codec import Codec
from ltga.engine.accounts.front import Front
from ltga.engine.kernels.arrays import Bytes, Doubles
from ltga.engine.model.gaussian.sampling import mutants
from ltga.engine.search.lanes.aimed import AimedLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.tactic import Share, SharedState, Tactic

SMALLEST_BROOD, LARGEST_BROOD, EVALUATIONS_PER_CHILD = 4, 64, 100
SUITORS = 8  # The nearest of up to so many members is a parent's mate.
LEAST_ODDS = 0.05


def _mutate(codec: Codec, parents: Bytes, mates: Bytes, others: Bytes, random: Generator) -> Bytes:
    return mutants(codec, parents, random)


def _cross(codec: Codec, parents: Bytes, mates: Bytes, others: Bytes, random: Generator) -> Bytes:
    """Takes some of the mate's values: scattered ones, or a stretch."""
    count, variables = len(parents), len(codec.sizes)
    stretches = (np.arange(variables) / variables + random.random((count, 1))) % 1
    keys = np.where(random.random((count, 1)) < 0.5, stretches, random.random(stretches.shape))
    is_taken = keys < random.random((count, 1)) / 2
    return np.where(is_taken[:, codec.owners], mates, parents)


def _shift(codec: Codec, parents: Bytes, mates: Bytes, others: Bytes, random: Generator) -> Bytes:
    """Makes the change from one member to its neighbour, as differential evolution does."""
    points, start, end = map(codec.coordinates, (parents, others, mates))
    stepped = points + random.uniform(0.2, 1, (len(points), 1)) * (end - start)
    children = np.where(codec.ordered, stepped, np.where(start != end, end, points))
    return codec.rows_at(children, parents)


def _swap(codec: Codec, parents: Bytes, mates: Bytes, others: Bytes, random: Generator) -> Bytes:
    """Two variables exchange their places in their ranges, which keeps a sum or a count."""
    points, each = codec.coordinates(parents), np.arange(len(parents))
    first = (random.random(points.shape) + (parents != mates)[:, : points.shape[1]]).argmax(axis=1)
    second = (random.random(points.shape) + (points != points[each, first, None])).argmax(axis=1)
    points[each, first], points[each, second] = points[each, second], points[each, first]
    return codec.rows_at(points, parents)


OPERATORS: list[Callable[[Codec, Bytes, Bytes, Bytes, Generator], Bytes]] = [
    _mutate,
    _cross,
    _shift,
    _swap,
]


class Breeding(Tactic):
    operators: list[Share] = field(default_factory=lambda: [Share() for _ in OPERATORS])

    @classmethod
    def suited_to(cls, search: Search) -> Self:
        return cls()

    def step(self, search: Search, lane: AimedLane, shared: SharedState) -> None:
        random, front = search.random, lane.front
        count = search.ledger.evaluations // (EVALUATIONS_PER_CHILD * len(search.lanes))
        count = min(max(count, SMALLEST_BROOD), LARGEST_BROOD)
        rates = np.array([operator.rate for operator in self.operators])
        odds = (LEAST_ODDS + rates / (rates.sum() or 1.0)).cumsum()
        chosen = int(odds.searchsorted(random.random() * odds[-1]))
        family = _family(front, count, random)
        gain = lane.gain
        for child in OPERATORS[chosen](search.variables.codec, *family, random):
            lane.evaluate(child)
        self.operators[chosen].note_gain(
            lane.gain - gain, count * len(search.sizes), search.ledger.tally.ticks
        )


def _family(front: Front, count: int, random: Generator) -> tuple[Bytes, Bytes, Bytes]:
    """Parents, a mate near each, and a member near that one.

    Half of the parents lead along a ray, which favours those that cover much of the front.
    """
    slots, points = front.slots, front.points
    places = np.empty(front.capacity, np.int64)
    places[slots] = np.arange(len(slots))
    leaders = places[random.choice(front.rays.leaders, count)]
    parents = np.where(random.random(count) < 0.5, leaders, random.integers(len(slots), size=count))
    family, suitors = [parents], int(SUITORS ** (2 * random.random()))
    for _ in range(2):
        rivals = random.integers(len(slots), size=(count, suitors))
        gaps: Doubles = np.abs(points[rivals] / 2 - points[family[-1], None] / 2) / front.rays.spans
        distances = np.where(rivals == family[-1][:, None], np.inf, gaps.sum(axis=2))
        family.append(rivals[np.arange(count), distances.argmin(axis=1)])
    first, second, third = (front.rows(slots[members]) for members in family)
    return first, second, third
