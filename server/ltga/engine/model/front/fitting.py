"""The model of an objective or of the violation: a sum of terms, and limits that it must keep."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.core.terms import Terms
from ltga.engine.kernels.arrays import Doubles
from ltga.engine.model.blas import one_thread
from ltga.engine.model.regression.design import Design
from ltga.engine.model.regression.levels import Levels
from ltga.engine.model.regression.limits import fit_boundary, fit_limits, fit_penalized, tables_of
from ltga.engine.model.regression.quadratic import fit_all_pairs, samples_for_all_pairs
from ltga.engine.model.regression.stepwise import fit_stepwise
from ltga.engine.model.regression.tables import Fit, LeastSquares

EXACT = 1e-5  # of the variance, unexplained
ERRORS, WIDEST_MARGIN = 2.0, 0.005  # A margin is so many errors, but at most so many deviations.
# The selection of tables stops at so much work, whose unit takes about a tenth of a nanosecond.
FIRST_WORK, WORK_EXPONENT, WORK_PER_SAMPLE = 1e10, 1.5, 1e6
PENALTY_SHOWS, PENALTY_SAMPLES = 0.45, 20  # at most: unexplained, and samples for each contrast
CLEARLY_BETTER = 0.7  # of the unexplained variance


class Fitting(NamedTuple):
    levels: Levels
    random: np.random.Generator
    poll: Callable[[], None]


@dataclass
class Sums:
    terms: Terms | None = None  # None while it has nothing to say
    limits: list[Terms] = field(default_factory=list)  # Each is exceeded where it is above 0.
    unexplained: float = 1.0  # the share of the variance
    deviation: float = 0.0  # of the samples
    selection: Fit = field(default_factory=Fit)
    limit_weights: Doubles | None = None
    work: int = 0
    pairs_tried_at: int = 0  # samples

    @property
    def is_exact(self) -> bool:
        return self.unexplained < EXACT

    @property
    def margin(self) -> float:
        """A smaller change is no reason for an evaluation."""
        return self.deviation * min(ERRORS * math.sqrt(self.unexplained), WIDEST_MARGIN)

    def fit(self, design: Design, answers: Doubles, fitting: Fitting) -> None:
        """With tables where they stand out, or else with one for every pair."""

        def spend(work: int) -> None:
            self.work += work
            fitting.poll()

        self.terms, self.limits, self.limit_weights, self.unexplained = None, [], None, 1.0
        if len(answers) < 2 * len(design.owners):
            return
        if not np.ptp(answers):
            self.terms, self.unexplained = fitting.levels.as_terms([((), np.zeros(1))]), 0.0
            return
        target, self.deviation = _standardized(answers)
        allowed = FIRST_WORK * max(len(design.sizes) / 100, 1) ** WORK_EXPONENT
        if self.work < allowed + WORK_PER_SAMPLE * len(answers):
            allows = fitting.levels.allows
            self.selection = fit_stepwise(design, answers, self.selection, allows, spend)
        if not self.selection.tables:
            return
        plain = LeastSquares(design, target, [], spend)  # The selection's are of straightened ones.
        plain.fit(self.selection.tables)
        tables, self.unexplained = plain.tables, plain.result().unexplained
        wanted = max(samples_for_all_pairs(design), 2 * self.pairs_tried_at)
        if not self.is_exact and len(answers) >= wanted:
            with one_thread():
                pairs, unexplained = fit_all_pairs(design, target)
            if unexplained < self.unexplained:
                tables, self.unexplained = pairs, unexplained
            else:
                self.pairs_tried_at = len(answers)
        scaled = [(group, self.deviation * table) for group, table in tables.items()]
        self.terms = fitting.levels.as_terms([*scaled, ((), np.array([answers.mean()]))])

    def try_penalties(self, design: Design, answers: Doubles, fitting: Fitting) -> None:
        """After `fit`, for an objective that holds its constraints within itself."""
        is_small = len(answers) <= PENALTY_SAMPLES * len(design.owners)
        if not (is_small and EXACT <= self.unexplained < PENALTY_SHOWS):
            return
        with one_thread():
            found = fit_penalized(design, -_standardized(answers)[0], fitting.random)
        if found and found[1] < CLEARLY_BETTER * self.unexplained:
            weights, self.unexplained = self.deviation * found[0], found[1]
            weights[:, 0] *= -1
            self.terms, *self.limits = _as_terms(design, weights, fitting.levels)

    def try_limits(self, design: Design, violations: Doubles, fitting: Fitting) -> None:
        """After `fit`, for the violation."""
        if not (self._has_tables and self.is_exact):
            with one_thread():
                found = fit_limits(design, violations, self.limit_weights, fitting.random)
            if found and self._take_limits(design, *found, fitting.levels):
                self.limit_weights, self.deviation = found[0], _standardized(violations)[1]

    def try_boundary(self, design: Design, is_allowed: NDArray[np.bool_], fitting: Fitting) -> None:
        """After `fit`, for a violation that has no degrees."""
        with one_thread():
            found = fit_boundary(design, is_allowed)
        if found and self._take_limits(design, *found, fitting.levels):
            self.deviation = 0.0

    @property
    def _has_tables(self) -> bool:
        return self.terms is not None and self.deviation > 0

    def _take_limits(
        self, design: Design, weights: Doubles, unexplained: float, levels: Levels
    ) -> bool:
        """Unless tables explain more."""
        if is_better := not self._has_tables or unexplained < self.unexplained:
            self.terms, self.limits = None, _as_terms(design, weights, levels)
            self.unexplained = unexplained
        return is_better


def _standardized(answers: Doubles) -> tuple[Doubles, float]:
    """With their deviation. No square overflows."""
    scaled = (answers - answers.mean()) / np.ptp(answers)
    return scaled / scaled.std(), float(np.ptp(answers) * scaled.std())


def _as_terms(design: Design, weights: Doubles, levels: Levels) -> list[Terms]:
    return [levels.as_terms(list(tables_of(design, column).items())) for column in weights.T]
