"""Local search that looks again only at the neighbours of what changed."""

import numpy as np

from ltga.engine.accounts.individual import Cohort
from ltga.engine.kernels.arrays import Longs
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.random import random_below, shuffle
from ltga.engine.search.drafts.terms import TermDraft

WAITING = 1
WIDE = 64  # Waking all of a wider term's variables at each change would be quadratic.


@inlined
def _wake(draft: TermDraft, variable: int, waiting: int) -> int:
    # Written either way, and counted only if new: a branch here is unpredictable.
    draft.queue[np.uint64(waiting)] = variable
    waiting += int(draft.marks[variable] == 0)
    draft.marks[variable] |= WAITING
    return waiting


@inlined
def _window(draft: TermDraft, start: int, end: int, most: int) -> tuple[int, int]:
    start = min(
        max(start + random_below(draft.meter, end - start + most) - most, start), end - most
    )
    return start, start + most


@inlined
def wake_neighbours(draft: TermDraft, variable: int, most: int) -> bool:
    """At most so many through one term or the matrix, at random. Whether that left any out."""
    land = draft.landscape
    waiting, is_partial = draft.state.waiting, len(draft.fields) > most
    for link in range(land.link_starts[variable], land.link_starts[variable + 1]):
        term = land.link_terms[link]
        start, end = int(np.int64(land.starts[term])), int(np.int64(land.starts[term + 1]))
        if end - start > most:
            start, end = _window(draft, start, end, most)
            is_partial = True
        for j in range(np.uint32(start), np.uint32(end)):
            waiting = _wake(draft, land.members[j], waiting)
    if len(draft.fields):
        first, last = _window(draft, 0, len(draft.fields), min(most, len(draft.fields)))
        for neighbour in range(first, last):
            waiting = _wake(draft, neighbour, waiting)
    draft.state.waiting = waiting
    return is_partial


@inlined
def next_waiting(draft: TermDraft) -> int:
    draft.state.waiting -= 1
    return int(draft.queue[draft.state.waiting])


@kernel
def climb(draft: TermDraft) -> None:
    """First improvement, in random order.

    What a round wakes is left for the next, so a variable with many neighbours is looked at once
    for all their changes.
    """
    count, is_unsure = len(draft.solution), True
    while is_unsure or draft.state.waiting:
        if not draft.state.waiting:
            for variable in range(count):
                draft.queue[variable] = variable
                draft.marks[variable] = WAITING
            shuffle(draft.meter, draft.queue, count)
            draft.state.waiting, is_unsure = count, False
        due = draft.changed[: draft.state.waiting]  # Free, as every change is kept at once.
        for i in range(len(due)):
            due[i] = next_waiting(draft)
        for variable in due:
            draft.pay(1, 1)
            gain, value = draft.best_move(variable)
            if gain > 0:
                draft.assign(variable, value)
                draft.keep()
                draft.meter.local_search_steps += 1
                is_unsure |= wake_neighbours(draft, variable, WIDE)
            draft.marks[variable] = 0


@inlined
def _climb_steepest(draft: TermDraft, gains: Longs) -> None:
    """Best improvement, from a table of gains that each step brings up to date."""
    for variable in range(len(gains)):
        draft.queue[variable] = variable
    draft.state.waiting = len(gains)
    while True:
        while draft.state.waiting:
            variable = next_waiting(draft)
            draft.pay(1, 1)
            gains[variable] = draft.best_move(variable)[0]
            draft.marks[variable] = 0
        largest = 0
        for variable in range(len(gains)):
            largest = max(largest, gains[variable])
        if largest == 0:
            return
        steepest = 0
        while gains[steepest] != largest:
            steepest += 1
        draft.assign(steepest, draft.best_move(steepest)[1])
        draft.keep()
        draft.meter.local_search_steps += 1
        wake_neighbours(draft, steepest, len(gains))


@kernel
def climb_steepest(draft: TermDraft, cohort: Cohort, gains: Longs) -> None:
    for member in range(len(cohort.solutions)):
        draft.load(cohort, member)
        _climb_steepest(draft, gains)
        draft.store(cohort, member)
