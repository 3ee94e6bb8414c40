"""Pareto local search on a surrogate, which starts from the real front and costs no evaluation.

A neighbour's point is its parent's plus the predicted change, so a model need only be right nearby.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.engine.accounts.archive import Archive, archive_of
from ltga.engine.accounts.front import Front
from ltga.engine.kernels.arrays import Bytes, Doubles, Indices, Longs, Words
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.poller import Poller
from ltga.engine.kernels.random import random_below, random_other
from ltga.engine.kernels.records import Record
from ltga.engine.model.front.stand_in import StandIn
from ltga.engine.model.front.surrogate import Surrogate, clear

MOST_CHANGES = 12  # in one move
LARGEST_BLOCK = 8
FEWEST_MOVES = 64  # from one parent


class Counts(Record):
    changes: int
    differences: int
    random: np.uint64  # Were it first, numba would take this for a record that has no more.


class Walk(NamedTuple):
    archive: Archive
    rows: Bytes  # by slot
    is_new: NDArray[np.bool_]
    tried: Words  # the sorted hashes of candidates that are not to be proposed again
    margins: Doubles
    payers: Longs
    counts: Counts
    changed: Indices
    previous: Bytes
    differences: Indices  # where the parent differs from the parent before
    origin: Doubles  # the parent's sums
    parent: Doubles  # its outcome: each objective, and then the negated violation
    outcome: Doubles
    point: Doubles  # scratch


def explore(
    model: StandIn,
    front: Front,
    tried: Words,
    moves: int,
    random: np.random.Generator,
    poller: Poller,
) -> tuple[Bytes, Doubles]:
    """The candidates that it expects to join the front, with their points."""
    surrogate, margins, objectives = model.surrogate, model.margins, len(front.objectives)
    capacity, width = len(front) + front.capacity // 2, len(surrogate.solution)
    walk = Walk(
        archive_of(front.points, capacity),
        np.zeros((capacity, width), np.uint8),
        np.zeros(capacity, np.bool_),
        np.sort(tried),
        margins,
        model.payers,
        Counts(),
        np.zeros(MOST_CHANGES, np.uint32),
        np.zeros(MOST_CHANGES, np.uint8),
        np.zeros(width, np.uint32),
        np.zeros(len(margins)),
        np.zeros(objectives + 1),
        np.zeros(objectives + 1),
        np.zeros(objectives),
    )
    walk.rows[: len(front)] = front.rows(front.slots)
    walk.counts.random = np.uint64(random.bit_generator.random_raw())
    clear(surrogate)
    _explore(surrogate, walk, moves, poller)
    slots = walk.archive.slots[: walk.archive.filling.members]
    places = np.flatnonzero(walk.is_new[slots])
    return walk.rows[slots[places]], walk.archive.columns[:, places].T


@kernel
def hash_of(row: Bytes) -> np.uint64:
    """FNV-1a."""
    total = np.uint64(0xCBF29CE484222325)
    for byte in row:
        total = (total ^ np.uint64(byte)) * np.uint64(0x100000001B3)
    return total


@kernel
def _explore(surrogate: Surrogate, walk: Walk, moves: int, poller: Poller) -> None:
    archive, each = walk.archive, max(len(surrogate.sizes), FEWEST_MOVES)
    for _ in range(moves // each + 1):
        _load(surrogate, walk, random_below(walk.counts, archive.filling.members))
        for _ in range(each):
            poller.poll()
            if archive.filling.members == len(archive.slots):
                return
            _move(surrogate, walk)
            _predict(surrogate, walk, walk.outcome)
            if walk.outcome[-1] >= walk.parent[-1]:  # That is feasible, whatever the model says.
                _offer(surrogate, walk)
            while walk.counts.changes:
                walk.counts.changes -= 1
                change = walk.counts.changes
                surrogate.assign(walk.changed[change], walk.previous[change])
            for at in range(len(walk.origin)):
                surrogate.sums[at] = walk.origin[at]


@inlined
def _load(surrogate: Surrogate, walk: Walk, place: int) -> None:
    row, counts = walk.rows[walk.archive.slots[place]], walk.counts
    counts.differences = 0
    for variable in range(len(row)):
        if variable >= len(surrogate.sizes):
            surrogate.solution[variable] = row[variable]
        elif row[variable] != surrogate.solution[variable]:
            surrogate.assign(variable, row[variable])
            walk.differences[counts.differences] = variable
            counts.differences += 1
    _predict(surrogate, walk, walk.parent)
    for at in range(len(walk.point)):
        surrogate.sums[at] += walk.archive.columns[at, place] - walk.parent[at]
        walk.parent[at] = walk.archive.columns[at, place]
    for at in range(len(walk.origin)):
        walk.origin[at] = surrogate.sums[at]


@inlined
def _predict(surrogate: Surrogate, walk: Walk, outcome: Doubles) -> None:
    for at in range(len(walk.point)):
        outcome[at] = surrogate.sums[at]
    outcome[-1] = 0.0
    for at in range(len(walk.point), len(walk.margins)):
        outcome[walk.payers[at]] -= max(surrogate.sums[at] - walk.margins[at], 0.0)


@inlined
def _change(surrogate: Surrogate, walk: Walk, variable: int) -> None:
    counts, value = walk.counts, surrogate.solution[variable]
    if counts.changes < MOST_CHANGES:
        walk.changed[counts.changes], walk.previous[counts.changes] = variable, value
        counts.changes += 1
        surrogate.assign(variable, random_other(counts, value, surrogate.sizes[variable]))


@inlined
def _move(surrogate: Surrogate, walk: Walk) -> None:
    """Changes a few variables: any, or where members differ, or some that share terms."""
    counts, kind, variable = walk.counts, random_below(walk.counts, 4), -1
    while True:
        if kind == 1 and counts.differences:
            variable = walk.differences[random_below(counts, counts.differences)]
        elif kind < 2 or variable < 0:
            variable = random_below(counts, len(surrogate.sizes))
        else:
            variable = _follow_term(surrogate, walk, variable, kind == 3)
        _change(surrogate, walk, variable)
        if random_below(counts, 5) < 2:
            return


@inlined
def _follow_term(surrogate: Surrogate, walk: Walk, variable: int, as_block: bool) -> int:
    """Another variable of one of its terms. In a block, the rest of them may change too."""
    counts, first = walk.counts, surrogate.link_starts[variable]
    links = surrogate.link_starts[variable + 1] - first
    if links:
        term = surrogate.link_terms[first + random_below(counts, links)]
        members = surrogate.members[surrogate.starts[term] : surrogate.starts[term + 1]]
        other = members[random_below(counts, len(members))]
        other = members[random_below(counts, len(members))] if other == variable else other
        if as_block and len(members) <= LARGEST_BLOCK:
            odds = 1 + random_below(counts, 4)
            for member in members:
                if member != variable and member != other and random_below(counts, 4) < odds:
                    _change(surrogate, walk, member)
        if other != variable:
            return int(other)
    return random_below(counts, len(surrogate.sizes))


@inlined
def _offer(surrogate: Surrogate, walk: Walk) -> None:
    point, has_gained = walk.point, False
    for at in range(len(point)):
        point[at] = walk.outcome[at] - walk.margins[at]
        has_gained |= point[at] > walk.parent[at]
    if not has_gained or walk.archive.rival(point) >= 0:
        return
    key = hash_of(surrogate.solution)
    found = np.searchsorted(walk.tried, key)
    if found == len(walk.tried) or walk.tried[found] != key:
        slot = walk.archive.admit(walk.outcome[: len(point)])
        walk.is_new[slot] = True
        for variable in range(len(surrogate.solution)):
            walk.rows[slot, variable] = surrogate.solution[variable]
