"""Uniform samples of a function with several objectives, the models of them, and when to go on."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ltga.engine.accounts.individual import Cohort
from ltga.engine.kernels.arrays import Doubles
from ltga.engine.model.front.fitting import Fitting, Sums
from ltga.engine.model.learned import LARGEST
from ltga.engine.model.regression.design import design_of
from ltga.engine.model.regression.levels import Levels
from ltga.engine.model.regression.quadratic import samples_for_all_pairs

# Samples for each contrast: at the first fit, to look for a signal, and at most to follow one up.
FIRST_FIT, FIRST_SAMPLES, USUAL_SAMPLES = 2.5, 6.5, 100
GROWTH = 1.3  # of the samples, from one fit to the next
PROGRESS = 0.85  # of the unexplained variance, left by the fit before
HIDDEN = 0.4  # With a signal, and more than this unexplained, terms may yet show.
CLEAR_GAP = 4.0  # mean deviations of the values above it
LEAST_SUCCESS = 0.25  # Down to this share, samples that fail are made up for.
MOST_BYTES = 2**24
MOST_RECENT = 2000  # evaluations, which show the limits where the search meets them


@dataclass
class Samples:
    objectives: list[Sums]
    next_fit: float
    wanted: float  # So many are worth half of the effort.
    violation: Sums = field(default_factory=Sums)  # with failure as the worst
    rows: bytearray = field(default_factory=bytearray)
    answers: list[tuple[float, ...]] = field(default_factory=list)  # feasibility, then the values
    is_progressing: bool = True

    @classmethod
    def over(cls, levels: Levels, objectives: int) -> "Samples":
        columns = levels.contrasts + 1
        sums = [Sums() for _ in range(objectives)]
        return cls(sums, FIRST_FIT * columns, FIRST_SAMPLES * columns)

    @property
    def has_model(self) -> bool:
        return all(sums.terms for sums in self.objectives)

    @property
    def is_complete(self) -> bool:
        return len(self.rows) >= MOST_BYTES or not self._inexact()

    def fit(self, recent: Cohort, fitting: Fitting) -> None:
        levels = fitting.levels
        count, before = len(self.answers), self._unexplained()
        rows = np.array(self.rows).reshape(count, -1)
        answers, design = np.array(self.answers), design_of(levels.of(rows), levels.counts)
        works = np.abs(answers).max(axis=1) < LARGEST
        if works.sum() > 1:
            works[works] = ~np.all([_is_below_gap(each) for each in answers[works, 1:].T], axis=0)
        working = design if works.all() else design_of(levels.of(rows[works]), levels.counts)
        for column, sums in enumerate(self.objectives, 1):
            if not sums.is_exact:
                sums.fit(working, answers[works, column], fitting)
                sums.try_penalties(working, answers[works, column], fitting)
        if not self.violation.is_exact:
            worst = 1 - 2 * answers[:, 0].min(initial=0, where=works)
            self.violation.fit(design, np.where(works, -answers[:, 0], worst), fitting)
        self.fit_limits(recent, fitting)
        had_progressed = self.is_progressing
        self.is_progressing = self._unexplained() < PROGRESS * before
        self.next_fit = GROWTH * count
        if count < (for_pairs := samples_for_all_pairs(design)):
            self.next_fit = min(self.next_fit, for_pairs)
        is_hiding = any(sums.terms and sums.unexplained > HIDDEN for sums in self.objectives)
        unit = levels.contrasts / max(float(works.mean()), LEAST_SUCCESS)
        self.wanted = USUAL_SAMPLES * levels.contrasts if is_hiding else FIRST_SAMPLES * unit
        if self.is_progressing or had_progressed:
            self.wanted = max(self.wanted, self.next_fit)

    def fit_limits(self, recent: Cohort, fitting: Fitting) -> None:
        rows = np.array(self.rows).reshape(len(self.answers), -1)[-MOST_RECENT:]
        rows = np.concatenate([rows, recent.solutions[-MOST_RECENT:, : rows.shape[1]]])
        sampled = np.array(self.answers[-MOST_RECENT:])[:, 0]
        violations = -np.concatenate([sampled, recent.fitness[-MOST_RECENT:, 0]])
        known = violations < LARGEST
        if violations[known].any():
            design = design_of(fitting.levels.of(rows[known]), fitting.levels.counts)
            self.violation.try_limits(design, violations[known], fitting)

    def _inexact(self) -> list[Sums]:
        return [sums for sums in (*self.objectives, self.violation) if not sums.is_exact]

    def _unexplained(self) -> float:
        return sum(sums.unexplained for sums in self._inexact())


def _is_below_gap(values: Doubles) -> NDArray[np.bool_]:
    """Many a function gives a forbidden candidate 0, or another value far below all real ones."""
    ordered = np.sort(values)
    last = np.diff(ordered).argmax()
    gap, above = ordered[last + 1] - ordered[last], ordered[last + 1 :]
    return (values <= ordered[last]) & (0 < CLEAR_GAP * np.abs(above - above.mean()).mean() < gap)
