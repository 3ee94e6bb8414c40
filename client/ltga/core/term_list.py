"""Making `Terms` one checked term at a time, from what a user wrote."""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ltga.core.errors import LimitError, SpecError
from ltga.core.limits import MAX_TABLE_ENTRIES
from ltga.core.objectives import Objectives
from ltga.core.problem import Problem
from ltga.core.term_arrays import check_entries, pack_terms
from ltga.core.terms import Terms
from ltga.core.variables import Variables

Column = Sequence[float] | None  # a number for each entry of a term's table


class Layout(NamedTuple):
    """How a term's variables pick an entry of its table."""

    members: list[int]
    strides: list[int]
    origin: int  # the entry that all zeros pick
    entries: int


class TermList:
    def __init__(self, variables: Variables) -> None:
        self._variables, self._is_wide = variables, variables.is_wide
        self._sizes: list[int] = variables.sizes.tolist()
        self._starts, self._table_starts = array("q", [0]), array("q", [0])
        self._members, self._strides, self._origins = array("i"), array("i"), array("i")
        self._values, self._violations = array("d"), array("d")

    def layout(self, variables: Sequence[Any], weights: Sequence[int] | None) -> Layout:
        return self.layout_of(self._variables.members(variables), weights)

    def layout_of(self, members: list[int], weights: Sequence[int] | None) -> Layout:
        if self._is_wide:
            for member in np.intersect1d(members, self._variables.codec.wide)[:1]:
                name = self._variables.names[member]
                raise SpecError(f"{name!r:.80} has too many values for a table or for weights")
        layout = self._full(members) if weights is None else self._summed(members, weights)
        if len(self._values) + layout.entries > MAX_TABLE_ENTRIES:
            check_entries(len(self._values) + layout.entries)
        return layout

    def add(self, layout: Layout, table: Column, violations: Column) -> None:
        if table is None and violations is None:
            raise SpecError("a term needs a table, violations or both")
        for name, entries in (("table", table), ("violations", violations)):
            if entries is not None and len(entries) != layout.entries:
                raise SpecError(f"{name} needs {layout.entries:,} entries, not {len(entries):,}")
        if violations is not None:
            if min(violations) < 0:
                raise SpecError(f"a violation must be 0 or more, not {min(violations)}")
            self._pad_violations()
            self._violations.extend(violations)
        self._values.fromlist([0.0] * layout.entries if table is None else list(table))
        self._members.fromlist(layout.members)
        self._strides.fromlist(layout.strides)
        self._origins.append(layout.origin)
        self._starts.append(len(self._members))
        self._table_starts.append(len(self._values))

    def terms(self) -> Terms:
        if self._violations:
            self._pad_violations()
        starts, table_starts = np.asarray(self._starts), np.asarray(self._table_starts)
        tables = (self._values, self._violations, self._origins)
        return pack_terms(starts, self._members, self._strides, table_starts, *tables)

    def _full(self, members: list[int]) -> Layout:
        strides, entries = [], 1
        for member in reversed(members):
            strides.append(entries)
            entries *= self._sizes[member]
            if entries > MAX_TABLE_ENTRIES:
                raise LimitError(
                    f"a table over these {len(members)} variables is past the limit of "
                    f"{MAX_TABLE_ENTRIES:,} entries"
                )
        return Layout(members, strides[::-1], 0, entries)

    def _summed(self, members: list[int], weights: Sequence[int]) -> Layout:
        if len(weights) != len(members):
            raise SpecError(f"weights needs {len(members)} integers, not {len(weights)}")
        tops = [self._sizes[member] - 1 for member in members]
        strides = [weight if top else 0 for weight, top in zip(weights, tops, strict=True)]
        spans = [stride * top for stride, top in zip(strides, tops, strict=True)]
        origin = -sum(span for span in spans if span < 0)
        return Layout(members, strides, origin, 1 + sum(map(abs, spans)))

    def _pad_violations(self) -> None:
        missing = len(self._values) - len(self._violations)
        self._violations.frombytes(bytes(missing * self._violations.itemsize))


class ObjectiveTerms:
    """A list for each objective, or for the only one. The first has all the violations."""

    def __init__(self, variables: Variables, objectives: Objectives) -> None:
        self._variables, self._objectives = variables, objectives
        self._lists = {name: TermList(variables) for name in objectives.names or (None,)}
        self.first = next(iter(self._lists.values()))

    def add(self, objective: str | None, layout: Layout, table: Column, violations: Column) -> None:
        listed = self._lists.get(objective)
        if listed is self.first or (table is None and (listed or objective is None)):
            self.first.add(layout, table, violations)
        elif listed:
            listed.add(layout, table, None)
            if violations is not None:
                self.first.add(layout, None, violations)
        elif self._objectives:
            names = ", ".join(self._objectives)
            raise SpecError(f"its objective must be one of {names}, not {objective!r:.80}")
        else:
            raise SpecError(f"it names the objective {objective!r:.80}, but none are declared")

    def problem(self, maximize: bool) -> Problem:
        first, *others = terms = [listed.terms() for listed in self._lists.values()]
        check_entries(sum(len(each.values) for each in terms))
        for name, each in zip(self._objectives, terms, strict=False):
            if not len(each):
                raise SpecError(f"no term adds to the objective {name!r}")
        return Problem(
            self._variables, maximize, first, objectives=self._objectives, other_terms=tuple(others)
        )
