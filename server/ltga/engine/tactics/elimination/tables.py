"""Finds a best solution outright, by following an elimination plan (bucket elimination)."""

from typing import NamedTuple

import numpy as np

from ltga.engine.kernels.arrays import Bytes, Indices, Ints, Longs
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.search.drafts.terms import TermDraft
from ltga.engine.tactics.elimination.plan import EliminationPlan

ENTRIES_PER_TICK = 8
WIDEST_MARGIN = 2**62


class Tables(NamedTuple):
    """`scores`, `pool` and `sums` have a row for each limb, the least significant first."""

    scores: Longs
    limb_bits: int
    pool: Longs
    choices: Bytes  # each step's best value, for each entry of its factor
    sums: Longs
    picks: Indices
    strides: Ints  # by variable, of the factor being added; otherwise 0

    @staticmethod
    def room_for(plan: EliminationPlan, scores: Longs, limb_bits: int) -> "Tables":
        totals = plan.totals
        return Tables(
            scores,
            limb_bits,
            np.empty((len(scores), totals.pool), np.int64),
            np.empty(totals.choices, np.uint8),
            np.empty((len(scores), totals.largest), np.int64),
            np.empty(totals.largest, np.uint32),
            np.zeros(len(plan.order), np.int32),
        )


@inlined
def _extend(picks: Indices, length: int, size: int, stride: int) -> int:
    for value in range(1, size):
        later, shift = picks[value * length :], np.uint32(value * stride)
        for i in range(length):
            later[i] = picks[i] + shift
    return length * size


@inlined
def _add_factor(
    plan: EliminationPlan, tables: Tables, source: Longs, factor: int, made: int, last: int
) -> None:
    """Adds to `sums`, which is laid out as the `made` factor and then by the `last` variable."""
    for place in range(plan.starts[factor], plan.starts[factor + 1]):
        tables.strides[plan.members[place]] = plan.strides[place]
    tables.picks[0], length = plan.bases[factor], 1
    for variable in plan.members[plan.starts[made] : plan.starts[made + 1]]:
        length = _extend(tables.picks, length, plan.sizes[variable], tables.strides[variable])
    length = _extend(tables.picks, length, plan.sizes[last], tables.strides[last])
    for limb in range(len(source)):
        sums, entries = tables.sums[limb], source[limb]
        for i in range(length):
            sums[i] += entries[tables.picks[i]]
    for place in range(plan.starts[factor], plan.starts[factor + 1]):
        tables.strides[plan.members[place]] = 0


@inlined
def _entries(plan: EliminationPlan, factor: int) -> int:
    entries = 1
    for variable in plan.members[plan.starts[factor] : plan.starts[factor + 1]]:
        entries *= plan.sizes[variable]
    return entries


@inlined
def _keep_best(sums: Longs, size: int, table: Longs, choices: Bytes) -> int:
    """Gives the narrowest margin of any of its comparisons."""
    margin = WIDEST_MARGIN
    for i in range(len(table)):
        table[i], choices[i] = sums[i], 0
    for value in range(1, size):
        rival = sums[value * len(table) :]
        for i in range(len(table)):
            choices[i] = value if rival[i] > table[i] else choices[i]
            margin = min(margin, abs(rival[i] - table[i]))
            table[i] = max(table[i], rival[i])
    return margin


@inlined
def _keep_best_of_limbs(tables: Tables, size: int, base: int, choices: Bytes) -> None:
    sums, entries = tables.sums, len(choices)
    for i in range(entries):
        best = i
        for rival in range(i + entries, entries * size, entries):
            lead = 0
            for limb in range(len(sums)):
                lead = sums[limb, best] - sums[limb, rival] + (lead >> tables.limb_bits)
            best = rival if lead < 0 else best
        choices[i] = best // entries
        for limb in range(len(sums)):
            tables.pool[limb, base + i] = sums[limb, best]


@kernel
def eliminate(draft: TermDraft, plan: EliminationPlan, tables: Tables, solution: Bytes) -> int:
    """With one limb, gives a margin by which every other solution scores less."""
    terms, chosen, margin = len(draft.picks), 0, WIDEST_MARGIN
    for step, variable in enumerate(plan.order):
        made, size = terms + step, plan.sizes[variable]
        entries = _entries(plan, made)
        draft.pay(1 + entries * size // ENTRIES_PER_TICK, 1)
        for limb in range(len(tables.sums)):
            sums = tables.sums[limb]
            for i in range(entries * size):
                sums[i] = 0
        place = plan.heads[variable]
        while place >= 0:
            factor = plan.owners[place]
            place = plan.following[place]
            if plan.consumers[factor] == variable:
                source = tables.scores if factor < terms else tables.pool
                _add_factor(plan, tables, source, factor, made, variable)
        base, choices = plan.bases[made], tables.choices[chosen : chosen + entries]
        if len(tables.sums) == 1:
            table = tables.pool[0][base : base + entries]
            margin = min(margin, _keep_best(tables.sums[0], size, table, choices))
        else:
            _keep_best_of_limbs(tables, size, base, choices)
        chosen += entries
    for step in range(len(plan.order) - 1, -1, -1):
        chosen -= _entries(plan, terms + step)
        pick = chosen
        for place in range(plan.starts[terms + step], plan.starts[terms + step + 1]):
            pick += plan.strides[place] * solution[plan.members[place]]
        solution[plan.order[step]] = tables.choices[pick]
    return margin
