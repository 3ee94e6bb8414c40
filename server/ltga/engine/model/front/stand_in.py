"""What is searched in place of several objectives: their own terms, or those that were fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ltga.core.settings import Settings
from ltga.core.terms import Terms
from ltga.engine.accounts.context import Context
from ltga.engine.kernels.arrays import Doubles
from ltga.engine.model.front.samples import Samples
from ltga.engine.model.front.surrogate import Surrogate, stacked, surrogate_of
from ltga.engine.model.regression.levels import constrained

ROUNDING = 1e-12  # of a sum of known terms, as a share of its largest entry for each term


@dataclass(frozen=True)
class StandIn:
    objectives: list[Terms]  # signed for maximising
    constraints: Terms | None  # that are known; only their violations count
    has_sums: bool  # The search with terms cannot take fitted limits, so those rule it out.
    surrogate: Surrogate
    margins: Doubles

    @classmethod
    def of(
        cls, context: Context, terms: Sequence[Terms], settings: Settings, samples: Samples | None
    ) -> Self:
        limits: list[Terms] = []
        if samples:
            objectives = [sums.parts[0] for sums in samples.objectives]
            limits = samples.violation.parts if samples.violation.deviation else []
            margins = [sums.margin for sums in samples.objectives]
            margins += [samples.violation.margin] * len(limits)
            constraints = context.constraints.tables if context.constraints else None
        else:
            pairs = zip(terms, settings.objectives.signs, strict=True)
            objectives = [_with_values(one, sign * one.values) for one, sign in pairs]
            margins, constraints = list(map(_rounding, objectives)), terms[0]
        constraints = constraints if constraints and constraints.violations.any() else None
        known = [_with_values(constraints, constraints.violations)] if constraints else []
        parts, width = objectives + limits + known, context.variables.width
        surrogate = surrogate_of(parts, context.sizes, width)
        margins += map(_rounding, known)
        return cls(objectives, constraints, not limits, surrogate, np.array(margins))

    def weighted(self, weights: Doubles) -> Terms:
        pairs = zip(self.objectives, weights.tolist(), strict=True)
        terms = stacked([replace(one, values=weight * one.values) for one, weight in pairs])
        return constrained(terms, self.constraints) if self.constraints else terms


def _with_values(terms: Terms, values: Doubles) -> Terms:
    return Terms(terms.starts, terms.members, terms.strides, terms.bases, values)


def _rounding(terms: Terms) -> float:
    return min(float(ROUNDING * len(terms) * np.abs(terms.values).max(initial=0)), 0.25)
