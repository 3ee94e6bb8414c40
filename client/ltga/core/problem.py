"""What is optimized: variables, a direction, and one way to get a fitness."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.constraints import Constraints
from ltga.core.errors import SpecError
from ltga.core.objectives import Objectives
from ltga.core.spec import ProblemSpec
from ltga.core.terms import Terms
from ltga.core.variables import Variables


@dataclass(frozen=True, eq=False)
class Problem:
    """Exactly one of `terms`, `function` and `pool` is given.

    `function` returns a fitness, or a fitness and a constraint violation. It is one of:
    - a plain function of an int64 array, or of a dict where variables have names;
    - with `batch`, a function of a matrix with a candidate in each row, or of a list of dicts;
    - an njit function of an int64 array;
    - an njit function of a read-only uint8 array, `integers` and `reals`: the fastest.

    With `objectives`, a fitness is a value for each. `terms` are then those of the first objective
    and of the constraints, and `other_terms` those of the rest.
    """

    variables: Variables
    maximize: bool = True
    terms: Terms | None = None
    function: Callable[..., Any] | None = None
    batch: bool = False
    integers: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    reals: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    pool: str | None = None  # the remote evaluators that give the fitness
    constraints: Constraints | None = None  # A candidate that breaks one is never evaluated.
    objectives: Objectives = field(default_factory=Objectives)
    other_terms: tuple[Terms, ...] = ()
    # Set on loading, so that a client can send it on. A changed copy of the problem has none.
    source: ProblemSpec | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        if sum(way is not None for way in (self.terms, self.function, self.pool)) != 1:
            raise SpecError("a problem takes exactly one of terms, function and pool")
        if not isinstance(self.terms, Terms | None):
            raise SpecError("terms must be a Terms; to give a list of Term, use additive_problem")
        if self.function is not None and not callable(self.function):
            raise SpecError(f"function must be callable, not {self.function!r:.80}")
        object.__setattr__(self, "variables", Variables.parse(self.variables))
        if self.terms is not None and (self.variables.conditions or self.variables.is_wide):
            raise SpecError("terms take no conditional variable, and none with over 256 values")
        object.__setattr__(self, "objectives", Objectives.parse(self.objectives))
        object.__setattr__(self, "other_terms", tuple(self.other_terms))
        if self.objectives:
            object.__setattr__(self, "maximize", self.objectives.maximizes_first)
        self._check_other_terms()

    def _check_other_terms(self) -> None:
        wanted = 0 if self.terms is None else max(len(self.objectives) - 1, 0)
        if len(self.other_terms) != wanted:
            raise SpecError(
                f"this problem has terms for {len(self.other_terms) + 1} objective"
                f"{'s' * bool(self.other_terms)}, not for {wanted + 1}"
            )
        if not all(isinstance(one, Terms) and not one.violations.any() for one in self.other_terms):
            raise SpecError("other_terms must each be a Terms without violations")
