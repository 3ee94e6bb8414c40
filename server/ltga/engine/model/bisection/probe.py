"""Finds what the model lacks: probes the function, and fits a term wherever it disagrees."""

from ltga.engine.kernels.arrays import Bytes, Indices, Ints
from ltga.engine.kernels.compile import inlined, kernel, subroutine
from ltga.engine.kernels.random import random_below, random_fraction, random_other
from ltga.engine.kernels.records import Record
from ltga.engine.model.bisection.fit import UNFIT, fit
from ltga.engine.model.bisection.isolate import AGREES, DISAGREES, Probe, compare, insert, isolate
from ltga.engine.model.bisection.polynomial import Model
from ltga.engine.search.drafts.black_box import BlackBoxDraft

MAX_GROWN_ORDER = 7
REACH_STEP = 1.2
DENSITY_TESTS = 16
TOO_DENSE, MOST_DENSITY = 3.5, 6.0


class Findings(Record):
    reach: float  # how many variables a probe changes; about half such probes disagree
    agreements: int  # in a row, by probes that change most variables
    terms: int
    rejections: int  # disagreements that led to no small term
    density: float  # rises when variables of different terms interact too
    latest: int  # a variable of the latest term
    guesses: int
    good_guesses: int


@inlined
def _linked_to_all(model: Model, sizes: Ints, group: Indices, variable: int) -> bool:
    for member in group:
        low, high = min(int(member), variable), max(int(member), variable)
        first = model.single(low, (model.base[low] + 1) % sizes[low])
        pair = model.below(first, high, (model.base[high] + 1) % sizes[high]) if first else 0
        if not pair or model.nodes[pair].coefficient == 0:
            return False
    return True


@inlined
def _grow(draft: BlackBoxDraft, model: Model, found: Findings, probe: Probe, order: int) -> None:
    """A variable that interacts with each of a term's is often in the term: cheaper to guess."""
    group, entries = probe.group, 1
    for member in group[:order]:
        entries *= draft.sizes[member]
    for variable in range(len(draft.sizes)):
        if order >= MAX_GROWN_ORDER or found.guesses > 8 + 4 * found.good_guesses:
            return
        fits = entries * draft.sizes[variable] <= probe.largest_table
        if fits and _linked_to_all(model, draft.sizes, group[:order], variable):
            insert(group, order, variable)
            order, entries = order + 1, entries * draft.sizes[variable]
            found.guesses += 1
            if fit(draft, model, group[:order]) != 1:
                return
            found.good_guesses += 1


@inlined
def _test_density(draft: BlackBoxDraft, model: Model, found: Findings, probe: Probe) -> None:
    """In a sum of small terms, variables from two of them seldom interact."""
    variable, other = int(probe.group[0]), found.latest
    found.latest = probe.group[1]
    is_doubtful = found.terms <= DENSITY_TESTS or found.density > 0
    if is_doubtful and found.terms > 1 and variable != other:
        probe.group[0], probe.group[1] = min(variable, other), max(variable, other)
        if draft.sizes[variable] * draft.sizes[other] <= probe.largest_table:
            change = 1.0 if fit(draft, model, probe.group[:2]) else -1.0
            found.density = min(found.density + change, MOST_DENSITY)


@inlined
def _is_fitted(model: Model, group: Indices, values: Bytes) -> bool:
    node = 0
    for variable in group:
        node = model.below(node, variable, values[variable])
        if not node:
            break
    return node != 0


@subroutine
def _examine(draft: BlackBoxDraft, model: Model, found: Findings, probe: Probe, count: int) -> bool:
    """Whether the model agrees with the probe. If not, it learns a term from it."""
    for position in range(count):
        variable = probe.variables[position]
        if not model.single(variable, probe.values[variable]):
            fit(draft, model, probe.variables[position : position + 1])
    known = model.totals[0].nodes
    outcome = compare(draft, model, probe, count, 0, known)
    if outcome == AGREES:
        return True
    found.agreements = 0
    order = isolate(draft, model, probe, count, known) if outcome == DISAGREES else 0
    is_new = order < 2 or not _is_fitted(model, probe.group[:order], probe.values)
    # The term that another lane has just found says nothing of how many are left.
    found.reach = max(found.reach / REACH_STEP, 2.0) if is_new else found.reach
    if order < 2 or fit(draft, model, probe.group[:order]) == UNFIT:
        found.rejections += 1
    elif is_new:
        found.terms += 1
        _grow(draft, model, found, probe, order)
        _test_density(draft, model, found, probe)
    return False


@kernel
def explore(
    draft: BlackBoxDraft, model: Model, found: Findings, probe: Probe, probes: int, enough: int
) -> None:
    """Random probes, until that many are made, `enough` have agreed in a row, or it looks dense."""
    meter, total = draft.meter, len(probe.variables)
    for _ in range(probes):
        is_wide = 3 * found.reach >= 2 * total
        wanted = total * (1 + random_fraction(meter)) / 2 if is_wide else found.reach
        count = min(int(wanted + random_fraction(meter)), total)
        for position in range(count):
            other = position + random_below(meter, total - position)
            variable = probe.variables[other]
            probe.variables[other], probe.variables[position] = probe.variables[position], variable
            probe.values[variable] = random_other(
                meter, model.base[variable], draft.sizes[variable]
            )
        if _examine(draft, model, found, probe, count):
            found.reach = min(found.reach * REACH_STEP, total)
            found.agreements += is_wide
            if found.agreements == enough:
                return
        elif found.density >= TOO_DENSE:
            return


@kernel
def verify(
    draft: BlackBoxDraft, model: Model, found: Findings, probe: Probe, solution: Bytes
) -> bool:
    """Evaluates a solution as a probe. Whether the model had it right."""
    count = 0
    for position in range(len(probe.variables)):
        variable = probe.variables[position]
        probe.values[variable] = solution[variable]
        if solution[variable] != model.base[variable]:
            probe.variables[position], probe.variables[count] = probe.variables[count], variable
            count += 1
    return _examine(draft, model, found, probe, count)
