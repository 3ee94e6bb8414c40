"""The weights between options, in rows that vectors can add, and how terms are added into them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.engine.kernels.arrays import Bytes, Doubles, Ints, Longs
from ltga.engine.kernels.compile import inlined, kernel


class Rows(NamedTuple):
    """An option's row holds its weights with the options of its choice's neighbours, in runs."""

    firsts: Longs  # each choice's first option
    neighbour_starts: Longs
    neighbours: Longs
    starts: Longs  # each option's row, in `weights`
    run_starts: Longs  # by choice
    runs: Longs  # the first option of each, and how many
    weights: NDArray[np.floating[Any]]
    biases: Doubles  # what each option is worth alone


class PlacedTerms(NamedTuple):
    """Terms, with where their variables lie among the options."""

    starts: Longs
    members: Ints
    strides: Ints
    bases: Ints
    sizes: Ints
    options: Longs  # the first of each variable
    owners: Longs  # the choice of each variable
    places: Longs  # beside `members` of a pair: where the other choice lies in this one's rows


@inlined
def _add_block(
    terms: PlacedTerms, table: Doubles, base: int, own: int, other: int, rows: Rows
) -> None:
    variable, neighbour = terms.members[own], terms.members[other]
    place = terms.places[own] + terms.options[neighbour] - rows.firsts[terms.owners[neighbour]]
    for value in range(1, terms.sizes[variable]):
        row = rows.weights[rows.starts[terms.options[variable] + value - 1] + place :]
        pick = base + value * terms.strides[own]
        for i in range(terms.sizes[neighbour] - 1):
            step = (i + 1) * terms.strides[other]
            row[i] += (table[pick + step] - table[pick]) - (table[base + step] - table[base])


@kernel
def add_terms(terms: PlacedTerms, chosen: Longs, table: Doubles, rows: Rows) -> None:
    for term in chosen:
        base, first = int(np.int64(terms.bases[term])), terms.starts[term]
        for place in range(first, terms.starts[term + 1]):
            variable = terms.members[place]
            for value in range(1, terms.sizes[variable]):
                rise = table[base + value * terms.strides[place]] - table[base]
                rows.biases[terms.options[variable] + value - 1] += rise
            if terms.places[place] >= 0:
                _add_block(terms, table, base, place, 2 * first + 1 - place, rows)


@kernel
def mark_neighbours(pairs: Doubles, owners: Longs, interact: Bytes) -> None:
    """Of a matrix over bits: which choices have a weight between them."""
    for bit in range(len(pairs)):
        marks, weights = interact[owners[bit]], pairs[bit]
        for other in range(len(weights)):
            marks[np.uint64(owners[other])] |= weights[other] != 0


@kernel
def add_matrix(pairs: Doubles, sign: float, bits: Longs, rows: Rows) -> None:
    """`bits` has each option's variable."""
    for choice in range(len(rows.firsts) - 1):
        for option in range(rows.firsts[choice], rows.firsts[choice + 1]):
            at, weights = rows.starts[option], pairs[bits[option]]
            for run in range(rows.run_starts[choice], rows.run_starts[choice + 1]):
                for other in bits[rows.runs[run, 0] : rows.runs[run, 0] + rows.runs[run, 1]]:
                    rows.weights[np.uint64(at)] += sign * weights[np.uint64(other)]
                    at += 1
