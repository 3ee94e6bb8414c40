"""The evaluations that no other dominates. Until one is feasible, only the least violation counts.

It depends only on the entries and their order, so a resumed run builds it again from its log.
"""

import math
from collections.abc import Callable, Iterable
from itertools import compress

import numpy as np

from ltga.core.limits import MAX_FRONT
from ltga.core.objectives import Objectives
from ltga.core.pareto import best_first, spread
from ltga.core.trials.entry import Entry
from ltga.core.trials.front import points_of
from ltga.engine.accounts.archive import Archive, archive_of
from ltga.engine.accounts.rays import RAYS, Rays, extend, rays_to, slopes_of, volume
from ltga.engine.kernels.arrays import Bytes, Doubles, Longs
from ltga.engine.kernels.compile import kernel

MOST_MEMBERS = 4 * MAX_FRONT  # When it is full, it is thinned to half.
NEW_RAYS_AFTER = 0.1  # of gain, or of the members replaced or added; the corner has then moved
PLACE_GAIN = 0.002  # Shared among the members, for a point that no ray happens to meet.
_BEATEN, _EQUAL = -1.0, -2.0


class Front:
    notable_gain = 0.001  # of the hypervolume

    def __init__(self, objectives: Objectives, width: int) -> None:
        self.objectives = objectives
        self.capacity = MOST_MEMBERS
        self.violation = math.inf  # of every member
        self.changes = 0
        self.advances = 0  # changes that matter enough to keep a run from stalling
        self._is_thinned, self._sifted_at = False, -1
        self.worst = np.full(len(objectives), math.inf)  # signed, of all members so far
        self._signs, self._width = objectives.signs, width
        self._slopes = slopes_of(len(objectives), RAYS, np.random.default_rng(0))
        self._most_members, self._unnoted_gain = 0, 0.0
        self._reported: tuple[int, list[Entry]] = 0, []
        self._hold([])

    def __len__(self) -> int:
        return self._archive.filling.members

    @property
    def points(self) -> Doubles:
        """A row for each member, signed so that the greater value wins."""
        return self._archive.columns[:, : len(self)].T

    @property
    def slots(self) -> Longs:
        """Beside the points."""
        return self._archive.slots[: len(self)]

    def rows(self, slots: Longs) -> Bytes:
        """The latest candidates with those members' values, so that a search crosses plateaus."""
        joined = bytearray().join([self._latest[slot] for slot in slots.tolist()])
        return np.frombuffer(joined, np.uint8).reshape(-1, self._width)

    def add(self, entry: Entry) -> float:
        """Gives about the share of the hypervolume that it adds."""
        answer = entry.answer
        if answer.has_failed or answer.violation > self.violation:
            return 0.0
        point = self._signs * answer.values
        if (violation := max(answer.violation, 0.0)) < self.violation:
            self.violation, self.worst, self._most_members = violation, point, 1
            self._hold([entry])
            self._note_advance()
            return NEW_RAYS_AFTER
        self._entries[self._archive.slots[len(self)]] = entry  # in case Ctrl-C comes next
        slot, gain = _offer(self._archive, self.rays, point)
        if gain == _BEATEN:
            return 0.0
        self._latest[slot] = entry.candidate
        if gain == _EQUAL:
            return 0.0
        self.worst = np.minimum(self.worst, point)
        self._note_change(gain)
        return gain + PLACE_GAIN / len(self)

    def members(self) -> list[Entry]:
        return [self._entries[slot] for slot in self.slots.tolist()]

    def report(self) -> list[Entry]:
        """Thinned for users, and the best in the first objective first."""
        if self._reported[0] != self.changes:
            self._reported = self.changes, self._presented(self._reportable())
        return self._reported[1]

    def sift(self, blocks: Callable[[], Iterable[list[Entry]]]) -> None:
        """In the report, a member gives way to any of these entries that dominates it.

        Once thinning has dropped a point, one that it dominates may come in.
        """
        if not self._is_thinned or self.violation or self._sifted_at == self.changes:
            return
        kept = self.report().copy()
        points = points_of(kept, self.objectives)
        for block in blocks():
            rivals = [entry for entry in block if entry.answer.is_feasible]
            winners = np.full(len(kept), -1)
            _find_better(points, points_of(rivals, self.objectives), winners)
            for place in np.flatnonzero(winners >= 0).tolist():
                kept[place] = rivals[winners[place]]
        is_first = np.zeros(len(kept), np.bool_)
        is_first[np.unique(points, axis=0, return_index=True)[1]] = True
        self._sifted_at = self.changes = self.changes + 1
        self._reported = self.changes, self._presented(list(compress(kept, is_first)))

    def _reportable(self) -> list[Entry]:
        return self.members()

    def _presented(self, entries: list[Entry]) -> list[Entry]:
        if len(entries) > MAX_FRONT:
            entries = [entries[at] for at in spread(points_of(entries, self.objectives), MAX_FRONT)]
        return [entries[at] for at in best_first(points_of(entries, self.objectives)).tolist()]

    def _note_change(self, gain: float) -> None:
        size = len(self)
        self.changes += 1
        self._unnoted_gain += gain
        if self._most_members < size <= MAX_FRONT:
            self._note_advance()
        elif self._unnoted_gain >= self.notable_gain:
            self._unnoted_gain = 0.0  # It may only have won back what thinning or luck took away.
            if self.rays.volumes.sum() >= (1 + self.notable_gain) * volume(self.rays, self._noted):
                self._note_advance()
        self._drift += gain + 1 / (2 * size)
        if size == self.capacity:
            members, self._is_thinned = self.members(), True
            self._hold([members[place] for place in spread(self.points, size // 2)])
        elif self._drift >= NEW_RAYS_AFTER:
            self._aim_rays()

    def _note_advance(self) -> None:
        self._most_members, self._noted = max(len(self), self._most_members), self.points.copy()
        self.advances += 1

    def _hold(self, entries: list[Entry]) -> None:
        archive = archive_of(points_of(entries, self.objectives), self.capacity)
        self._archive, self._entries = archive, dict(enumerate(entries))  # by slot
        self._latest = {slot: entry.candidate for slot, entry in self._entries.items()}
        if entries:
            self.changes += 1
            self._aim_rays()

    def _aim_rays(self) -> None:
        self.rays: Rays = rays_to(self.points.T, self.slots, self._slopes, self.worst)
        self._drift = 0.0


@kernel
def _offer(archive: Archive, rays: Rays, point: Doubles) -> tuple[int, float]:
    """Its slot and its gain; or else its rival's slot, and how the two compare."""
    place = archive.rival(point)
    if place < 0:
        slot = archive.admit(point)
        return slot, extend(rays, point, slot)
    for objective in range(len(point)):
        if archive.columns[objective, place] != point[objective]:
            return archive.slots[place], _BEATEN
    return archive.slots[place], _EQUAL


@kernel
def _find_better(points: Doubles, rivals: Doubles, winners: Longs) -> None:
    """Each point becomes the last rival that dominates what it has become by then."""
    for rival in range(len(rivals)):
        for place in range(len(points)):
            objective, is_better = 0, False
            while objective < points.shape[1] and (
                rivals[rival, objective] >= points[place, objective]
            ):
                is_better |= rivals[rival, objective] > points[place, objective]
                objective += 1
            if is_better and objective == points.shape[1]:
                winners[place] = rival
                for objective in range(points.shape[1]):
                    points[place, objective] = rivals[rival, objective]
