"""What is searched in place of several objectives: their own terms, or those that were fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ltga.core.settings import Settings
from ltga.core.terms import Terms
from ltga.engine.accounts.context import Context
from ltga.engine.kernels.arrays import Doubles, Longs
from ltga.engine.model.front.samples import Samples
from ltga.engine.model.front.surrogate import Surrogate, stacked, surrogate_of
from ltga.engine.model.regression.levels import constrained

ROUNDING = 1e-12  # of a sum of known terms, as a share of its largest entry for each term


class _Limit(NamedTuple):
    terms: Terms
    payer: int
    margin: float


@dataclass(frozen=True)
class StandIn:
    objectives: list[Terms]  # signed for maximising
    constraints: Terms | None  # that are known; only their violations count
    has_sums: bool  # The search with terms cannot take fitted limits, so those rule it out.
    surrogate: Surrogate  # Its sums are the objectives, and then the limits.
    margins: Doubles  # for each sum, what is too small to count
    payers: Longs  # for each, the objective that its excess is taken from, or one past the last

    @classmethod
    def of(
        cls, context: Context, terms: Sequence[Terms], settings: Settings, samples: Samples | None
    ) -> Self:
        limits: list[_Limit] = []
        violation = len(settings.objectives)
        if samples:
            objectives = [sums.terms for sums in samples.objectives if sums.terms]
            margins, fitted = [sums.margin for sums in samples.objectives], samples.violation
            for objective, sums in enumerate(samples.objectives):
                limits += [_Limit(limit, objective, 0.0) for limit in sums.limits]
            tabled = [fitted.terms] if fitted.terms and fitted.deviation else []
            limits += [_Limit(limit, violation, fitted.margin) for limit in fitted.limits + tabled]
            constraints = context.constraints.tables if context.constraints else None
        else:
            pairs = zip(terms, settings.objectives.signs, strict=True)
            objectives = [_with_values(one, sign * one.values) for one, sign in pairs]
            margins, constraints = list(map(_rounding, objectives)), terms[0]
        has_sums = not limits
        if constraints := constraints if constraints and constraints.violations.any() else None:
            known = _with_values(constraints, constraints.violations)
            limits.append(_Limit(known, violation, _rounding(known)))
        parts = objectives + [limit.terms for limit in limits]
        return cls(
            objectives,
            constraints,
            has_sums,
            surrogate_of(parts, context.sizes, context.variables.width),
            np.array(margins + [limit.margin for limit in limits]),
            np.array([*range(violation), *(limit.payer for limit in limits)], np.int64),
        )

    def weighted(self, weights: Doubles) -> Terms:
        pairs = zip(self.objectives, weights.tolist(), strict=True)
        terms = stacked([replace(one, values=weight * one.values) for one, weight in pairs])
        return constrained(terms, self.constraints) if self.constraints else terms


def _with_values(terms: Terms, values: Doubles) -> Terms:
    return Terms(terms.starts, terms.members, terms.strides, terms.bases, values)


def _rounding(terms: Terms) -> float:
    return min(float(ROUNDING * len(terms) * np.abs(terms.values).max(initial=0)), 0.25)
