"""Points of which none dominates another, kept up to date one point at a time.

Every objective is signed so that the greater value wins.
"""

from typing import NamedTuple

import numpy as np

from ltga.engine.kernels.arrays import Doubles, Longs
from ltga.engine.kernels.compile import inlined_methods
from ltga.engine.kernels.records import Record

RECENT = 16  # Members that have lately beaten a point are asked first, as the next point is alike.


class Filling(Record):
    members: int
    turn: int  # among the recent


@inlined_methods
class Archive(NamedTuple):
    """Members change places, but each keeps its slot, by which its owner stores the rest of it."""

    columns: Doubles  # by objective, then place
    slots: Longs  # by place; those past the members are free
    filling: Filling

    def rival(self, point: Doubles) -> int:
        """The place of a member that is at least as good in every objective, or -1."""
        for place in range(self.filling.members):
            objective = 0
            while objective < len(point) and self.columns[objective, place] >= point[objective]:
                objective += 1
            if objective == len(point):
                if place < RECENT:
                    return place
                self.filling.turn = (self.filling.turn + 1) % RECENT
                self.swap_places(place, self.filling.turn)
                return self.filling.turn
        return -1

    def admit(self, point: Doubles) -> int:
        """A point without a rival takes the first free slot, and drops those it dominates."""
        last = self.filling.members
        slot, self.filling.members = self.slots[last], last + 1
        for objective in range(len(point)):
            self.columns[objective, last] = point[objective]
        for place in range(last - 1, -1, -1):
            objective = 0
            while objective < len(point) and self.columns[objective, place] <= point[objective]:
                objective += 1
            if objective == len(point):
                self.filling.members -= 1
                self.swap_places(place, self.filling.members)
        return int(slot)

    def swap_places(self, one: int, other: int) -> None:
        self.slots[one], self.slots[other] = self.slots[other], self.slots[one]
        for column in self.columns:
            column[one], column[other] = column[other], column[one]


def archive_of(points: Doubles, capacity: int) -> Archive:
    """None of the points may dominate another. Each has the slot of its row."""
    archive = Archive(np.zeros((points.shape[1], capacity)), np.arange(capacity), Filling())
    archive.columns[:, : len(points)], archive.filling.members = points.T, len(points)
    return archive
