"""Constraints that are known in advance, so that no evaluation is spent on breaking one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.codec import Rows
from ltga.core.scale import Matrix, Vector
from ltga.core.terms import Terms
from ltga.core.variables import Variables


@dataclass(frozen=True, eq=False)
class Computed:
    """The constraints that no table could hold, as one. It has a function, or else a pool."""

    members: list[int]  # all the variables that they depend on
    function: Callable[[Rows], Vector] | None = None  # their total violation, of canonical rows
    pool: str | None = None  # whose evaluators answer with that violation as the fitness


@dataclass(frozen=True, eq=False)
class Constraints:
    """A constraint holds by itself while any of its variables is inactive."""

    variables: Variables
    tables: Terms  # with only violations, and no constant
    computed: Computed | None = None

    @cached_property
    def groups(self) -> list[NDArray[np.int32]]:
        """The variables of each table, and last those of the computed constraints."""
        tabled = [self.tables.members[start:end] for start, end in pairwise(self.tables.starts)]
        return tabled + ([np.array(self.computed.members, np.int32)] if self.computed else [])

    def computed_by(self, pool: str) -> Constraints:
        """As a server is told of them, since a function cannot be sent."""
        if not (self.computed and self.computed.function):
            return self
        return replace(self, computed=Computed(self.computed.members, pool=pool))

    def compute_for_pool(self, candidates: Iterable[Any]) -> Vector:
        """A batch function that answers with the computed violation."""
        assert self.computed and self.computed.function
        return self.computed.function(np.array(list(map(self.variables.solution_of, candidates))))

    def violations(self, rows: Rows) -> Vector:
        """Of canonical rows: 0 where a row meets every constraint."""
        total: Vector = self.violations_by_group(rows).sum(axis=1)
        return total

    def violations_by_group(self, rows: Rows) -> Matrix:
        tables, found = self.tables, np.zeros((len(rows), len(self.groups)))
        if len(tables):
            steps = rows[:, tables.members] * tables.strides
            entries = tables.bases + np.add.reduceat(steps, tables.starts[:-1], axis=1)
            found[:, : len(tables)] = tables.violations[entries]
            if self.variables.conditions:
                active = self.variables.codec.active(rows)[:, tables.members]
                found[:, : len(tables)] *= np.logical_and.reduceat(active, tables.starts[:-1], 1)
        if self.computed and len(rows):
            assert self.computed.function
            found[:, -1] = self.computed.function(rows)
        return found
