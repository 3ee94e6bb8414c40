"""Fits the model to every combination of a few variables, with all others at the base."""

from ltga.engine.kernels.arrays import Indices
from ltga.engine.kernels.compile import inlined, subroutine
from ltga.engine.model.bisection.polynomial import Model
from ltga.engine.search.drafts.black_box import BlackBoxDraft

UNFIT = -1  # an evaluation failed, or the model is full


@inlined
def _locate(draft: BlackBoxDraft, model: Model, group: Indices) -> tuple[int, int, int]:
    """The node of the draft's departures in the group, its parent and its last variable."""
    node = parent = last = 0
    for variable in group:
        if draft.solution[variable] != model.base[variable]:
            parent, last = node, variable
            node = model.below(parent, variable, draft.solution[variable])
    return node, parent, last


@inlined
def _count_on(draft: BlackBoxDraft, model: Model, group: Indices) -> bool:
    """Steps to the next combination, which never precedes a subset. False when back at the base."""
    for variable in group:
        draft.solution[variable] = (draft.solution[variable] + 1) % draft.sizes[variable]
        if draft.solution[variable] != model.base[variable]:
            return True
    return False


@subroutine
def fit(draft: BlackBoxDraft, model: Model, group: Indices) -> int:
    """`group` is sorted. 1 if its variables interact all together, else 0, or UNFIT."""
    interacts = 0
    while _count_on(draft, model, group):
        if not _locate(draft, model, group)[0]:
            fitness = draft.attempt()
            if not model.can_hold(fitness) or model.totals[0].nodes == len(model.nodes):
                for variable in group:
                    draft.solution[variable] = model.base[variable]
                return UNFIT
            node, parent, last = _locate(draft, model, group)
            if not node:  # Another lane may have added it meanwhile.
                predicted = model.predict(draft.solution, group, len(model.nodes))
                rest = model.residual(fitness, predicted, model.nodes[parent].order + 1)
                model.add_node(parent, last, draft.solution[last], rest)
        found = model.nodes[_locate(draft, model, group)[0]]
        if found.order == len(group) and found.coefficient != 0:
            interacts = 1
    return interacts
