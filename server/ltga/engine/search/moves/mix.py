"""Mixing by a linkage tree's masks, for either kind of draft."""

from typing import TypeVar

from ltga.engine.accounts.individual import Cohort
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.random import random_below
from ltga.engine.linkage.tree import Masks
from ltga.engine.search.drafts.black_box import BlackBoxDraft
from ltga.engine.search.drafts.terms import TermDraft

Draft = TypeVar("Draft", BlackBoxDraft, TermDraft)


@inlined
def copy_mask(draft: Draft, masks: Masks, mask: int, donors: Bytes, donor: int) -> bool:
    """Whether the donor differed anywhere in the mask."""
    for position in range(masks.starts[mask], masks.ends[mask]):
        variable = masks.order[position]
        if draft.solution[variable] != donors[donor, variable]:
            draft.change(variable, donors[donor, variable])
    return bool(draft.state.changes)


@kernel
def donate(draft: Draft, masks: Masks, donors: Bytes, persistent: bool) -> bool:
    """Copies each mask from a random donor, keeping what is better. Whether anything was.

    `persistent` searches on for a donor that differs, and accepts ties too.
    """
    before = draft.kept()
    for mask in range(len(masks.starts)):
        draft.poller.poll()
        donor = random_below(draft.meter, len(donors))
        for _ in range(len(donors) if persistent else 1):
            if copy_mask(draft, masks, mask, donors, donor):
                tried = draft.attempt()
                draft.meter.recombinations += 1
                if tried > draft.kept() or (persistent and tried == draft.kept()):
                    draft.keep()
                else:
                    draft.undo()
                break
            donor = donor + 1 if donor + 1 < len(donors) else 0
    return draft.kept() > before


@inlined
def _exchange(first: Draft, second: Draft, masks: Masks) -> None:
    """Swaps each mask between two parents, and keeps the swap if a child beats them both."""
    for mask in range(len(masks.starts)):
        first.poller.poll()
        for position in range(masks.starts[mask], masks.ends[mask]):
            variable = masks.order[position]
            value, other = first.solution[variable], second.solution[variable]
            if value != other:
                first.change(variable, other)
                second.change(variable, value)
        if not first.state.changes:
            continue
        parent = first.kept() if first.kept() > second.kept() else second.kept()
        first_child = first.attempt()
        first.meter.recombinations += 1
        second_child = second.attempt()
        first.meter.recombinations += 1
        if first_child > parent or second_child > parent:
            first.keep()
            second.keep()
        else:
            first.undo()
            second.undo()


@kernel
def exchange(first: Draft, cohort: Cohort, second: Draft, masks: Masks) -> None:
    """The cohort's members are parents, two by two."""
    for member in range(0, len(cohort.solutions), 2):
        first.load(cohort, member)
        second.load(cohort, member + 1)
        _exchange(first, second, masks)
        first.store(cohort, member)
        second.store(cohort, member + 1)
