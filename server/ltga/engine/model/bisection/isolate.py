"""Where a probe disagrees with the model, bisects down to a few variables that still do."""

from typing import NamedTuple

from ltga.engine.kernels.arrays import Bytes, Indices
from ltga.engine.kernels.compile import inlined, subroutine
from ltga.engine.model.bisection.fit import UNFIT
from ltga.engine.model.bisection.polynomial import Model
from ltga.engine.search.drafts.black_box import BlackBoxDraft

MAX_ORDER = 10
AGREES, DISAGREES = 0, 1


class Probe(NamedTuple):
    """A lane's own scratch. Between steps, its draft holds the base."""

    variables: Indices  # a permutation; a probe changes the first so many
    values: Bytes  # by variable
    group: Indices  # sorted
    largest_table: int


@inlined
def _place(draft: BlackBoxDraft, probe: Probe, count: int, order: int, values: Bytes) -> None:
    for part in (probe.variables[:count], probe.group[:order]):
        for variable in part:
            draft.solution[variable] = values[variable]


@subroutine
def compare(
    draft: BlackBoxDraft, model: Model, probe: Probe, count: int, order: int, known: int
) -> int:
    """Evaluates the base, changed in `count` variables of the probe and `order` of the group."""
    _place(draft, probe, count, order, probe.values)
    fitness = draft.attempt()
    predicted = 0j
    for part in (probe.variables[:count], probe.group[:order]):
        predicted += model.predict(draft.solution, part, known)
    _place(draft, probe, count, order, model.base)
    if not model.can_hold(fitness):
        return UNFIT
    return DISAGREES if model.residual(fitness, predicted, count + order) != 0 else AGREES


@inlined
def insert(group: Indices, order: int, variable: int) -> None:
    while order and group[order - 1] > variable:
        group[order] = group[order - 1]
        order -= 1
    group[order] = variable


@inlined
def _bisect(
    draft: BlackBoxDraft, model: Model, probe: Probe, count: int, order: int, known: int
) -> int:
    """The fewest of the probe's first variables with which the group still disagrees."""
    if order >= 2 and compare(draft, model, probe, 0, order, known) != AGREES:
        return 0
    agrees = 0 if order else 1
    while count - agrees > 1:
        middle = (agrees + count) // 2
        if compare(draft, model, probe, middle, order, known) == AGREES:
            agrees = middle
        else:
            count = middle
    return count


@inlined
def isolate(draft: BlackBoxDraft, model: Model, probe: Probe, count: int, known: int) -> int:
    """Gathers a minimal group that still disagrees, and gives its size, or 0 if it is too large."""
    order, entries = 0, 1
    while count:
        count = _bisect(draft, model, probe, count, order, known)
        if count == 0:
            break
        count -= 1
        entries *= draft.sizes[probe.variables[count]]
        if order == MAX_ORDER or entries > probe.largest_table:
            return 0
        insert(probe.group, order, probe.variables[count])
        order += 1
    return order
