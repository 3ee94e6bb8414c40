"""Local search that looks again only at the neighbours of what changed."""

import numpy as np

from ltga.engine.accounts.individual import Cohort
from ltga.engine.kernels.arrays import Longs
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.random import shuffle
from ltga.engine.search.drafts.terms import TermDraft

WAITING = 1


@inlined
def wake_neighbours(draft: TermDraft, variable: int) -> None:
    land = draft.landscape
    waiting = draft.state.waiting
    for link in range(land.link_starts[variable], land.link_starts[variable + 1]):
        term = land.link_terms[link]
        for j in range(land.starts[term], land.starts[term + 1]):
            neighbour = land.members[j]
            # Written either way, and counted only if new: a branch here is unpredictable.
            draft.queue[np.uint64(waiting)] = neighbour
            waiting += draft.marks[neighbour] == 0
            draft.marks[neighbour] |= WAITING
    draft.state.waiting = waiting


@inlined
def next_waiting(draft: TermDraft) -> int:
    draft.state.waiting -= 1
    return int(draft.queue[draft.state.waiting])


@kernel
def climb(draft: TermDraft) -> None:
    """First improvement, in random order."""
    count = len(draft.solution)
    for variable in range(count):
        draft.queue[variable] = variable
        draft.marks[variable] = WAITING
    shuffle(draft.meter, draft.queue, count)
    draft.state.waiting = count
    while draft.state.waiting:
        variable = next_waiting(draft)
        draft.pay(1, 1)
        gain, value = draft.best_move(variable)
        if gain > 0:
            draft.assign(variable, value)
            draft.keep()
            draft.meter.local_search_steps += 1
            wake_neighbours(draft, variable)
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
        wake_neighbours(draft, steepest)


@kernel
def climb_steepest(draft: TermDraft, cohort: Cohort, gains: Longs) -> None:
    for member in range(len(cohort.solutions)):
        draft.load(cohort, member)
        _climb_steepest(draft, gains)
        draft.store(cohort, member)
