"""Mixing that uses the terms: it repairs what a donation breaks, and splits what is separate."""

from ltga.engine.kernels.arrays import Bytes
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.random import random_below
from ltga.engine.linkage.tree import Masks
from ltga.engine.search.drafts.terms import TermDraft
from ltga.engine.search.moves.climb_terms import WIDE, next_waiting, wake_neighbours

DONOR_TRIES = 8
_SEEN = 2


@inlined
def _settle(draft: TermDraft) -> None:
    draft.meter.recombinations += 1
    if draft.attempt() >= draft.kept():
        draft.keep()
    else:
        draft.undo()


@inlined
def _repair(draft: TermDraft) -> None:
    """Climbs on the neighbours of the donated variables, which themselves stay."""
    donated = draft.state.changes
    for variable in draft.changed[:donated]:
        draft.marks[variable] = _SEEN
    for variable in draft.changed[:donated]:
        wake_neighbours(draft, variable, WIDE)
    tried = 0
    while draft.state.waiting:
        variable = next_waiting(draft)
        gain, value = draft.best_move(variable)
        tried += 1
        if gain > 0 and draft.state.changes < len(draft.changed):
            draft.change(variable, value)
            draft.meter.local_search_steps += 1
            wake_neighbours(draft, variable, WIDE)
        draft.marks[variable] = 0
    for variable in draft.changed[:donated]:
        draft.marks[variable] = 0
    draft.pay(tried, tried)


@kernel
def donate_and_repair(draft: TermDraft, masks: Masks, donors: Bytes, mirrored: bool) -> bool:
    """Copies each mask from a donor that differs, repairs around it, and keeps what is no worse."""
    before = draft.kept()
    for mask in range(len(masks.starts)):
        draft.poller.poll()
        variables = masks.order[masks.starts[mask] : masks.ends[mask]]
        row = random_below(draft.meter, len(donors))
        for _ in range(min(len(donors), DONOR_TRIES)):
            donor, flip = donors[row], False
            if mirrored:  # Take the donor's mirror image where that agrees on some variable.
                anchor = variables[random_below(draft.meter, len(variables))]
                flip = donor[anchor] != draft.solution[anchor]
            for variable in variables:
                if draft.solution[variable] != donor[variable] ^ flip:
                    draft.change(variable, donor[variable] ^ flip)
            if draft.state.changes:
                _repair(draft)
                _settle(draft)
                break
            row = row + 1 if row + 1 < len(donors) else 0
    return draft.kept() > before


@inlined
def _adopt_part(draft: TermDraft, start: int, donor: Bytes, flip: bool) -> None:
    """Changes the variables that differ and are joined to `start` through terms."""
    land = draft.landscape
    draft.marks[start] = _SEEN
    draft.change(start, donor[start] ^ flip)
    done, is_wide = 0, len(draft.fields) > 0
    while done < draft.state.changes and not is_wide:
        variable = draft.changed[done]
        done += 1
        for link in range(land.link_starts[variable], land.link_starts[variable + 1]):
            term = land.link_terms[link]
            is_wide = land.starts[term + 1] - land.starts[term] > WIDE
            if is_wide:
                break
            for j in range(land.starts[term], land.starts[term + 1]):
                other = land.members[j]
                if draft.solution[other] != donor[other] ^ flip:
                    draft.marks[other] = _SEEN
                    draft.change(other, donor[other] ^ flip)
    if is_wide:  # Very likely all the rest is joined to it.
        for other in range(start, len(donor)):
            if draft.solution[other] != donor[other] ^ flip and not draft.marks[other]:
                draft.marks[other] = _SEEN
                draft.change(other, donor[other] ^ flip)


@kernel
def partition_crossover(draft: TermDraft, donors: Bytes, mirrored: bool) -> None:
    """Partition crossover: each connected part of the difference is taken if it is no worse."""
    count = len(draft.solution)
    for donor in donors:
        differing = 0
        for variable in range(count):
            differing += donor[variable] != draft.solution[variable]
        flip = mirrored and 2 * differing > count
        for variable in range(count):
            if draft.solution[variable] != donor[variable] ^ flip and not draft.marks[variable]:
                _adopt_part(draft, variable, donor, flip)
                _settle(draft)
        for variable in range(count):
            draft.marks[variable] = 0
