"""What is known of how a problem's variables interact, before any search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ltga.core.errors import SpecError
from ltga.core.matrix_terms import MatrixTerms, tiles
from ltga.core.term_arrays import join_terms, uniform_terms
from ltga.core.terms import Terms
from ltga.core.variables import Variables
from ltga.engine.kernels.arrays import Doubles, Indices, Ints
from ltga.engine.kernels.compile import kernel

# A sparse tree's cost grows with these, and what lies past them says little about linkage.
MAX_DEGREE = 48
MAX_GROUP = 24
STRONGEST = 8  # of the pairs in each row of a matrix


class Groups(NamedTuple):
    """Group g is `members[starts[g] : starts[g + 1]]`, and likewise variable v's `groups`."""

    starts: Indices
    members: Indices
    group_starts: Indices
    groups: Indices


@dataclass(frozen=True, eq=False)
class Structure:
    """`groups` are the terms' variables and the user's interactions; None if neither is known."""

    variables: Variables
    terms: Terms | None = None  # None for a black box
    interactions: Sequence[Sequence[int | str]] = ()

    @property
    def known(self) -> bool:
        return self.terms is not None or bool(self.interactions)

    @cached_property
    def groups(self) -> Groups | None:
        if not self.known:
            return None
        given = positions_of(self.interactions, self.variables)
        counts = np.array([len(group) for group in given], np.int64)
        members = np.array([variable for group in given for variable in group], np.int32)
        if self.terms is not None:
            counts = np.concatenate([np.diff(self.terms.starts), counts])
            members = np.concatenate([self.terms.members, members])
        starts = np.concatenate([[0], np.cumsum(counts)]).astype(np.uint32)
        return link_groups(starts, members.view(np.uint32), len(self.variables))[0]

    @cached_property
    def edges(self) -> tuple[Indices, Indices]:
        """Pairs that share a group, each once, with at most MAX_DEGREE at a variable."""
        if isinstance(self.terms, MatrixTerms):
            rest = self.terms.rest
            return replace(self, terms=join_terms([rest, _strongest(self.terms.pairs)])).edges
        assert self.groups is not None
        count = len(self.variables)
        lengths = np.diff(self.groups.starts).astype(np.int64)
        room = min(int((lengths * lengths).sum()), count * MAX_DEGREE) // 2
        first, second = np.empty((2, room), np.uint32)
        seen, degrees = np.full(count, -1, np.int32), np.zeros(count, np.int32)
        found = _list_edges(self.groups, first, second, seen, degrees)
        return first[:found].copy(), second[:found].copy()


def _strongest(pairs: Doubles) -> Terms:
    """For each bit, an empty term with its strongest partner in each slab of the columns."""
    count = len(pairs)
    width, slabs = -(-count // STRONGEST), []
    for left in range(0, count, width):
        found = [np.abs(pairs[rows, left : left + width]).argmax(axis=1) for rows in tiles(count)]
        slabs.append(np.column_stack([np.arange(count), left + np.concatenate(found)]))
    ends = np.concatenate(slabs)
    ends = ends[pairs[ends[:, 0], ends[:, 1]] != 0]
    return uniform_terms(ends, 0, np.zeros((len(ends), 1)))


def positions_of(
    interactions: Sequence[Sequence[int | str]], variables: Variables
) -> list[list[int]]:
    def position(variable: int | str) -> int:
        if (place := variables.place_of(variable)) is not None:
            return place
        if isinstance(variable, int | np.integer) and 0 <= variable < len(variables):
            return int(variable)
        raise SpecError(
            f"interactions: {variable!r:.80} is neither a variable's name nor a position "
            f"from 0 to {len(variables) - 1}"
        )

    return [sorted(set(map(position, group))) for group in interactions]


def link_groups(starts: Indices, members: Indices, variables: int) -> tuple[Groups, Indices]:
    """Also gives, beside each variable's groups, its place in `members`."""
    groups = Groups(starts, members, np.zeros(variables + 1, np.uint32), np.empty_like(members))
    places = np.empty_like(members)
    _invert(groups, places)
    return groups, places


@kernel
def _invert(groups: Groups, places: Indices) -> None:
    starts = groups.group_starts
    for variable in groups.members:
        starts[variable] += 1
    for variable in range(1, len(starts)):
        starts[variable] += starts[variable - 1]
    for group in range(len(groups.starts) - 2, -1, -1):
        for place in range(groups.starts[group], groups.starts[group + 1]):
            variable = groups.members[place]
            starts[variable] -= 1
            groups.groups[starts[variable]] = group
            places[starts[variable]] = place


@kernel
def _list_edges(groups: Groups, first: Indices, second: Indices, seen: Ints, degrees: Ints) -> int:
    found = 0
    for variable in range(len(seen)):
        for link in range(groups.group_starts[variable], groups.group_starts[variable + 1]):
            start, end = groups.starts[groups.groups[link]], groups.starts[groups.groups[link] + 1]
            if end - start > MAX_GROUP:
                continue
            for place in range(start, end):
                other = groups.members[place]
                has_room = max(degrees[variable], degrees[other]) < MAX_DEGREE
                if other > variable and seen[other] != variable and has_room:
                    seen[other] = variable
                    degrees[variable] += 1
                    degrees[other] += 1
                    first[found], second[found] = variable, other
                    found += 1
    return found
