"""Fits a sum of terms to each objective, and limits to the violation, all from the same samples."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ltga.core.terms import Terms
from ltga.engine.kernels.arrays import Doubles
from ltga.engine.model.blas import one_thread
from ltga.engine.model.regression.design import Design
from ltga.engine.model.regression.levels import Levels
from ltga.engine.model.regression.limits import fit_limits, tables_of
from ltga.engine.model.regression.quadratic import fit_all_pairs, samples_for_all_pairs
from ltga.engine.model.regression.stepwise import fit_stepwise
from ltga.engine.model.regression.tables import Fit, LeastSquares, Tables

EXACT = 1e-5  # of the variance, unexplained
ERRORS, WIDEST_MARGIN = 2.0, 0.005  # A margin is so many errors, but at most so many deviations.
# The selection of tables stops at so much work, whose unit takes about a tenth of a nanosecond.
FIRST_WORK, WORK_EXPONENT, WORK_PER_SAMPLE = 1e10, 1.5, 1e6


@dataclass
class Sums:
    """The model of one objective, or of the violation. It may have nothing to say."""

    parts: list[Terms] = field(default_factory=list)  # one, or one for each limit
    unexplained: float = 1.0  # the share of the variance
    deviation: float = 0.0  # of the samples
    selection: Fit = field(default_factory=Fit)
    limits: Doubles | None = None
    work: int = 0
    pairs_tried_at: int = 0  # samples

    @property
    def is_exact(self) -> bool:
        return self.unexplained < EXACT

    @property
    def margin(self) -> float:
        """A smaller change is no reason for an evaluation."""
        return self.deviation * min(ERRORS * math.sqrt(self.unexplained), WIDEST_MARGIN)

    def fit(
        self, design: Design, answers: Doubles, levels: Levels, poll: Callable[[], None]
    ) -> None:
        def spend(work: int) -> None:
            self.work += work
            poll()

        if not len(answers) or not (scale := np.ptp(answers)):
            self._take([{(): np.zeros(1)}], 0.0, levels)
            return
        mean = answers.mean()
        target = (answers - mean) / scale
        target, self.deviation = target / target.std(), float(scale * target.std())
        allowed = FIRST_WORK * max(len(design.sizes) / 100, 1) ** WORK_EXPONENT
        if self.work < allowed + WORK_PER_SAMPLE * len(answers):
            self.selection = fit_stepwise(design, answers, self.selection, levels.allows, spend)
        self.parts, self.unexplained, self.limits = [], 1.0, None
        if self.selection.tables:  # Those are of the straightened answers.
            plain = LeastSquares(design, target, [], spend)
            plain.fit(self.selection.tables)
            self._take_scaled(plain.tables, plain.result().unexplained, mean, levels)
        wanted = max(samples_for_all_pairs(design), 2 * self.pairs_tried_at)
        if self.parts and not self.is_exact and len(answers) >= wanted:
            with one_thread():
                tables, unexplained = fit_all_pairs(design, target)
            if unexplained < self.unexplained:
                self._take_scaled(tables, unexplained, mean, levels)
            else:
                self.pairs_tried_at = len(answers)

    def fit_as_limits(
        self, design: Design, violations: Doubles, levels: Levels, random: np.random.Generator
    ) -> None:
        """Takes them, unless it has tables that explain more."""
        has_tables = self.limits is None and self.deviation > 0
        if has_tables and self.is_exact:
            return
        with one_thread():
            found = fit_limits(design, violations, self.limits, random)
        if found and not (has_tables and self.unexplained <= found[1]):
            self.limits, self.deviation = found[0], float(violations.std())
            self._take([tables_of(design, one) for one in found[0].T], found[1], levels)

    def _take_scaled(self, tables: Tables, unexplained: float, mean: float, levels: Levels) -> None:
        scaled = {group: self.deviation * table for group, table in tables.items()}
        self._take([{**scaled, (): np.array([mean])}], unexplained, levels)

    def _take(self, parts: list[Tables], unexplained: float, levels: Levels) -> None:
        self.parts = [levels.as_terms(list(tables.items())) for tables in parts]
        self.unexplained = float(unexplained)
