"""An order in which to eliminate every variable through small tables, if there is one.

Elimination a variable replaces the factors that hold it by one over all their other variables.
The terms are the first factors, and step i makes factor `terms + i`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.engine.fitness.terms.landscape import Landscape
from ltga.engine.kernels.arrays import Bytes, Indices, Ints
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.records import Record
from ltga.engine.search.drafts.terms import TermDraft

MAX_WIDTH = 20  # a table has at most 2 ** MAX_WIDTH entries
_MOST_POOL = 2**25
_WAITING, _ELIMINATED, _IN_SCOPE = 1, 2, 4


class Totals(Record):
    steps: int
    entries: int  # of all tables, which is the cost of following the plan
    choices: int
    pool: int  # entries that are in use at once
    largest: int


class EliminationPlan(NamedTuple):
    totals: Totals
    sizes: Ints
    starts: Indices
    members: Indices
    strides: Ints
    bases: Ints  # in the landscape's scores for a term, and in the pool for a later factor
    consumers: Ints  # the variable whose elimination uses the factor up, or -1
    heads: Ints  # each variable has a linked list of its places in `members`
    following: Ints
    owners: Indices  # the factor of each place
    order: Indices


class Scratch(NamedTuple):
    marks: Bytes
    needs: Ints  # the entries that eliminating each variable took when last looked at
    delays: Ints  # neighbours that must go before a hub, with its long list, is looked at again
    stack: Indices
    free_heads: Ints  # of lists of used-up factors, whose room in the pool is 2 ** i
    free_next: Ints
    size_classes: Bytes


def room_for_plan(land: Landscape) -> tuple[EliminationPlan, Scratch]:
    count, terms = len(land.sizes), len(land.bases)

    def extended(given: NDArray[Any], extra: int) -> NDArray[Any]:
        room = np.empty(len(given) + extra, given.dtype)
        room[: len(given)] = given
        return room

    places = len(land.members) + (count + 1) * (MAX_WIDTH + 1)
    plan = EliminationPlan(
        Totals(),
        land.sizes,
        extended(land.starts, count),
        extended(land.members, places - len(land.members)),
        extended(land.strides, places - len(land.members)),
        extended(land.bases, count),
        np.full(terms + count, -1, np.int32),
        np.full(count, -1, np.int32),
        np.empty(places, np.int32),
        np.empty(places, np.uint32),
        np.empty(count, np.uint32),
    )
    scratch = Scratch(
        np.zeros(count, np.uint8),
        np.zeros(count, np.int32),
        np.zeros(count, np.int32),
        np.empty(count, np.uint32),
        np.full(MAX_WIDTH + 1, -1, np.int32),
        np.empty(terms + count, np.int32),
        np.empty(terms + count, np.uint8),
    )
    return plan, scratch


@inlined
def _enlist(plan: EliminationPlan, factor: int) -> None:
    for place in range(plan.starts[factor], plan.starts[factor + 1]):
        variable = plan.members[place]
        plan.owners[place], plan.following[place] = factor, plan.heads[variable]
        plan.heads[variable] = place


@inlined
def _gather_scope(
    plan: EliminationPlan, scratch: Scratch, variable: int, factor: int, limit: int
) -> int:
    """Writes the variable's neighbours as the factor's members. Its entries, or past the limit."""
    start = end = np.int64(plan.starts[factor])
    entries, place, marks, visited = 1, plan.heads[variable], scratch.marks, 0
    while place >= 0 and entries <= limit:
        owner = plan.owners[place]
        place = plan.following[place]
        visited += 1
        if plan.consumers[owner] >= 0:
            continue
        for other in plan.members[plan.starts[owner] : plan.starts[owner + 1]]:
            if entries > limit:
                break
            if other != variable and not marks[other] & _IN_SCOPE and plan.sizes[other] > 1:
                marks[other] |= _IN_SCOPE
                plan.members[end], plan.strides[end] = other, entries
                entries *= plan.sizes[other]
                end += 1
    for other in plan.members[start:end]:
        marks[other] ^= _IN_SCOPE
    plan.starts[factor + 1], scratch.delays[variable] = end, visited // 64
    return entries


@inlined
def _eliminate(
    plan: EliminationPlan, scratch: Scratch, variable: int, factor: int, entries: int
) -> None:
    totals, terms = plan.totals, len(plan.bases) - len(plan.order)
    size_class = 0
    while 1 << size_class < entries:
        size_class += 1
    scratch.size_classes[factor] = size_class
    reused = scratch.free_heads[size_class]
    if reused >= 0:
        plan.bases[factor] = plan.bases[reused]
        scratch.free_heads[size_class] = scratch.free_next[reused]
    else:
        plan.bases[factor] = totals.pool
        totals.pool += 1 << size_class
    place = plan.heads[variable]
    while place >= 0:
        owner = plan.owners[place]
        place = plan.following[place]
        if plan.consumers[owner] < 0:
            plan.consumers[owner] = variable
            if owner >= terms:
                scratch.free_next[owner] = scratch.free_heads[scratch.size_classes[owner]]
                scratch.free_heads[scratch.size_classes[owner]] = owner
    _enlist(plan, factor)
    plan.order[totals.steps] = variable
    totals.steps += 1
    totals.choices += entries
    totals.entries += entries * plan.sizes[variable]
    totals.largest = max(totals.largest, entries * plan.sizes[variable])


@inlined
def _advance(
    draft: TermDraft, plan: EliminationPlan, scratch: Scratch, first: int, limit: int
) -> None:
    marks, terms = scratch.marks, len(plan.bases) - len(plan.order)
    scratch.stack[0], depth = first, 1
    while depth and plan.totals.pool <= _MOST_POOL:
        draft.pay(1, 0)
        depth -= 1
        variable, factor = scratch.stack[depth], terms + plan.totals.steps
        entries = _gather_scope(plan, scratch, variable, factor, min(16 * limit, 2**MAX_WIDTH))
        scratch.needs[variable] = min(entries * plan.sizes[variable], 2**30)
        marks[variable] = 0
        if scratch.needs[variable] <= limit:
            marks[variable] = _ELIMINATED
            _eliminate(plan, scratch, variable, factor, entries)
            for other in plan.members[plan.starts[factor] : plan.starts[factor + 1]]:
                if scratch.delays[other]:
                    scratch.delays[other] -= 1
                    scratch.needs[other] = 0
                elif not marks[other]:
                    marks[other], scratch.stack[depth] = _WAITING, other
                    depth += 1


@kernel
def find_plan(draft: TermDraft, plan: EliminationPlan, scratch: Scratch, most_entries: int) -> bool:
    """Narrowest first, and neighbours next, so that one front moves along a chain or a band."""
    count, totals = len(plan.order), plan.totals
    for term in range(len(plan.bases) - count):
        _enlist(plan, term)
    for width in range(1, MAX_WIDTH + 1):
        if totals.entries + ((count - totals.steps) << width) // 4 > most_entries:
            break
        for first in range(count):
            if not scratch.marks[first] and scratch.needs[first] <= 1 << width:
                _advance(draft, plan, scratch, first, 1 << width)
                if totals.entries > most_entries or totals.pool > _MOST_POOL:
                    return False
    return bool(totals.steps == count)
