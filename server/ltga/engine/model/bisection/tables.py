"""The model as terms: a table for each set of interacting variables that lies in no other."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.core.terms import Terms
from ltga.engine.kernels.arrays import Indices, Ints, Longs
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.model.bisection.polynomial import Model
from ltga.engine.model.learned import LearnedTerms


class _Layout(NamedTuple):
    starts: Longs
    members: Ints
    strides: Ints
    bases: Ints
    heads: Ints  # each variable has a linked list of its places in `members`
    following: Ints
    owners: Ints  # the term of each place


def as_terms(model: Model, sizes: Ints) -> LearnedTerms:
    nodes = model.nodes[: model.totals["nodes"][0]]
    chosen = np.flatnonzero(nodes["coefficient"][1:]) + 1
    orders = nodes["order"][chosen]
    chosen = chosen[np.argsort(~orders, kind="stable")]
    members, strides, following, owners = np.empty((4, orders.sum(dtype=int)), np.int32)
    layout = _Layout(
        np.zeros(len(chosen) + 2, np.int64),
        members,
        strides,
        np.zeros(len(chosen) + 1, np.int32),
        np.full(len(sizes), -1, np.int32),
        following,
        owners,
    )
    places = np.empty(len(chosen), np.uint32)
    count = _lay_out(model, sizes, chosen, layout, places)
    starts, bases = layout.starts[: count + 2], layout.bases[: count + 1]
    used = starts[-1] = starts[-2]  # The last term is the constant.
    entries = np.zeros(bases[-1] + 1, np.complex128)
    entries[places], entries[-1] = nodes["coefficient"][chosen], nodes["coefficient"][0]
    _accumulate(model, sizes, layout, count, entries)
    floors = np.minimum.reduceat(-entries.imag, bases)
    violations = -entries.imag - floors.repeat(np.diff(bases, append=len(entries)))
    arrays = starts, members[:used], strides[:used], bases, entries.real.copy()
    terms = Terms(*arrays, violations if violations.any() else np.empty(0))
    return LearnedTerms(terms, float(floors.sum()))


@inlined
def _place_in(model: Model, layout: _Layout, term: int, node: int) -> int:
    """The entry of the term's table for the node's departures, or -1 if it lacks a variable."""
    entry, found = np.int64(layout.bases[term]), 0
    for place in range(layout.starts[term], layout.starts[term + 1]):
        value, step = model.base[layout.members[place]], node
        while step:
            if model.nodes[step].variable == layout.members[place]:
                value, found = model.nodes[step].value, found + 1
            step = model.nodes[step].parent
        entry += layout.strides[place] * value
    return int(entry) if found == model.nodes[node].order else -1


@inlined
def _open_term(model: Model, sizes: Ints, layout: _Layout, term: int, node: int) -> None:
    place = layout.starts[term + 1] = layout.starts[term] + model.nodes[node].order
    stride = 1
    while node:
        place -= 1
        variable = model.nodes[node].variable
        layout.members[place], layout.strides[place], layout.owners[place] = variable, stride, term
        layout.following[place], layout.heads[variable] = layout.heads[variable], place
        stride *= sizes[variable]
        node = model.nodes[node].parent
    layout.bases[term + 1] = layout.bases[term] + stride


@kernel
def _lay_out(model: Model, sizes: Ints, chosen: Longs, layout: _Layout, entries: Indices) -> int:
    """`chosen` has the highest orders first. Gives each its entry, and returns the term count."""
    terms = 0
    for i, node in enumerate(chosen):
        entry, place = -1, layout.heads[model.nodes[node].variable]
        while entry < 0 and place >= 0:
            entry = _place_in(model, layout, layout.owners[place], node)
            place = layout.following[place]
        if entry < 0:
            _open_term(model, sizes, layout, terms, node)
            entry = _place_in(model, layout, terms, node)
            terms += 1
        entries[i] = entry
    return terms


@kernel
def _accumulate(
    model: Model, sizes: Ints, layout: _Layout, terms: int, entries: NDArray[np.complex128]
) -> None:
    """Turns coefficients into values: each entry gains those of all its subsets."""
    for term in range(terms):
        table = entries[layout.bases[term] : layout.bases[term + 1]]
        for place in range(layout.starts[term], layout.starts[term + 1]):
            variable, stride = layout.members[place], layout.strides[place]
            for entry in range(len(table)):
                departure = entry // stride % sizes[variable] - model.base[variable]
                if departure:
                    table[entry] += table[entry - departure * stride]
