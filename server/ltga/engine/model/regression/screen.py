"""Which table would explain most of a residual, and which link of a table explains too little.

A table is judged by the components that it would add to the model. Their *energy*, a sum of
squared z-scores, is chi-squared if they are only noise. Many weak contrasts thus count together.
"""

import math
from typing import NamedTuple

import numpy as np

from ltga.engine.kernels.arrays import Bytes, Doubles, Floats, Indices, Longs
from ltga.engine.kernels.compile import inlined, kernel, subroutine
from ltga.engine.kernels.intrinsics import popcount
from ltga.engine.model.regression.design import (
    LARGEST_TABLE,
    MAX_ORDER,
    Design,
    Groups,
    locate,
    subset_of,
    to_contrasts,
)

# These were set on traps, NK landscapes and spin glasses; a third more or less changes little.
SUBSET_COST = 1.3  # for each variable past the first that a table shares with a known one
KEPT_ENERGY = 1.5  # for each contrast, which a link needs if it is to stay
LINK_ENERGY = 7.0  # more than that for a link that no other table has, and less for any other


class Screen(NamedTuple):
    """Scratch. The last four are by subset of a group, then by added variable, or last for none."""

    places: Longs  # by variable: the bit of its place in the group, or 0
    sums: Floats  # by cell, then column
    energy: Floats
    freedom: Floats
    known: Bytes  # how many of those variables one table of the model already has
    costs: Doubles  # by a table's order, then by that count: the log of the odds against it


def screen_for(design: Design) -> Screen:
    count, orders = len(design.sizes), range(MAX_ORDER + 1)

    def cost(new: int, known: int) -> float:
        return new * math.log(count) - math.lgamma(max(new, 0) + 1) + SUBSET_COST * (known - 1)

    shape = 2**MAX_ORDER, count + 1
    return Screen(
        np.zeros(count, np.int64),
        np.empty((LARGEST_TABLE, design.contrasts.shape[1]), np.float32),
        np.empty(shape, np.float32),
        np.empty(shape, np.float32),
        np.empty(shape, np.uint8),
        np.array([[cost(order - known, known) for known in orders] for order in orders]),
    )


def evidence(energy: float, freedom: float) -> float:
    """The log of the likelihood ratio against mere noise, at the best common variance."""
    return max(energy - freedom, 0) / 2 - freedom / 2 * math.log(max(energy / freedom, 1))


_evidence = inlined(evidence)


@subroutine
def _mark_known(screen: Screen, group: Indices, model: Groups, but: int) -> None:
    known = screen.known
    known[: 1 << len(group)] = 0
    known[0] = 1
    for place in range(len(group)):
        screen.places[group[place]] = 1 << place
        known[1 << place, -1] = 1
    for other in range(len(model.orders)):
        members, common = model.members[other, : model.orders[other]], 0
        for variable in members:
            common |= screen.places[variable]
        subset = common if other != but else 0
        while subset:
            known[subset, -1] = order = popcount(np.uint64(subset))
            for variable in members:
                known[subset, variable] = order + 1
            subset = (subset - 1) & common
    for variable in group:
        screen.places[variable] = 0


@inlined
def _measure(design: Design, screen: Screen, group: Indices, scores: Floats) -> None:
    """The energy of each new component within the group and any one more variable."""
    sums = screen.sums[: locate(design, group)]
    sums[:] = 0
    for sample in range(len(scores)):
        row, contrasts, score = sums[design.cells[sample]], design.contrasts[sample], scores[sample]
        for column in range(len(row)):
            row[column] += score * np.float32(contrasts[column])
    to_contrasts(design.sizes, group, sums)
    screen.energy[: 1 << len(group)] = 0
    screen.freedom[: 1 << len(group)] = 0
    for contrast in range(len(sums)):
        subset = subset_of(design.sizes, group, contrast)
        energy, freedom, known = screen.energy[subset], screen.freedom[subset], screen.known[subset]
        for column, variable in enumerate(design.owners):
            if not known[variable]:
                energy[variable] += sums[contrast, column] ** 2 * design.weights[column]
                freedom[variable] += 1


@inlined
def _gather_subsets(screen: Screen, order: int) -> None:
    """From components to the tables that hold them."""
    for place in range(order):
        for subset in range(1 << order):
            if subset >> place & 1:
                lesser = subset ^ 1 << place
                for totals in (screen.energy, screen.freedom):
                    total, part = totals[subset], totals[lesser]
                    for variable in range(len(total)):
                        total[variable] += part[variable]
                known, within = screen.known[subset], screen.known[lesser]
                for variable in range(len(known)):
                    known[variable] = max(known[variable], within[variable])


@kernel
def best_table(
    design: Design, screen: Screen, model: Groups, group: Indices, scores: Floats, largest: int
) -> tuple[float, int, int, int]:
    """Among all tables of a subset of the group and one more variable. `scores` have length 1.

    Gives its log odds, subset and variable; and the best variable for the whole group, or -1.
    """
    _mark_known(screen, group, model, -1)
    _measure(design, screen, group, scores)
    _gather_subsets(screen, len(group))
    best, best_subset, best_variable, for_whole = -math.inf, 0, -1, -1
    whole = (1 << len(group)) - 1
    for subset in range(whole - (len(group) == MAX_ORDER), 0, -1):
        energies, freedoms = screen.energy[subset], screen.freedom[subset]
        known, costs = screen.known[subset], screen.costs[popcount(np.uint64(subset)) + 1]
        cells = 1
        for place in range(len(group)):
            energies[group[place]] = -math.inf
            cells *= design.sizes[group[place]] if subset >> place & 1 else 1
        for variable, size in enumerate(design.sizes):
            energy, freedom = energies[variable] + energies[-1], freedoms[variable] + freedoms[-1]
            cost = costs[max(known[variable], known[-1])]
            may_win = energy > freedom and (energy - freedom) / 2 - cost > best
            if may_win and 1 < size <= largest // cells:
                odds = _evidence(energy, freedom) - cost
                if odds > best:
                    best, best_subset, best_variable = odds, subset, variable
        for_whole = best_variable if subset == whole else for_whole
    return best, best_subset, best_variable, for_whole


@kernel
def idle_link(
    design: Design, screen: Screen, model: Groups, number: int, table: Floats
) -> tuple[int, int]:
    """The two places in a group that earn least by being together; (0, 0) if all earn enough.

    `table` is a column, scaled so that its contrasts are z-scores.
    """
    group = model.members[number, : model.orders[number]]
    _mark_known(screen, group, model, number)
    to_contrasts(design.sizes, group, table)
    least, weakest = 0.0, (0, 0)
    for second in range(len(group)):
        for first in range(second):
            link = 1 << first | 1 << second
            margin = LINK_ENERGY if screen.known[link, -1] else -LINK_ENERGY
            for contrast in range(len(table)):
                subset = subset_of(design.sizes, group, contrast)
                if subset & link == link and not screen.known[subset, -1]:
                    margin += table[contrast, 0] ** 2 - KEPT_ENERGY
            if margin < least:
                least, weakest = margin, (first, second)
    return weakest
