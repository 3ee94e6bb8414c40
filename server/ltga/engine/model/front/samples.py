"""Uniform samples of a function with several objectives, the models of them, and when to go on."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ltga.engine.accounts.individual import Cohort
from ltga.engine.kernels.arrays import Bytes, Doubles
from ltga.engine.model.front.fitting import Fitting, Sums
from ltga.engine.model.learned import LARGEST
from ltga.engine.model.regression.design import Design, design_of
from ltga.engine.model.regression.levels import Levels
from ltga.engine.model.regression.quadratic import samples_for_all_pairs

# Samples for each contrast: at the first fit, to look for a signal, and at most to follow one up.
FIRST_FIT, FIRST_SAMPLES, USUAL_SAMPLES = 2.5, 6.5, 100
GROWTH = 1.3  # of the samples, from one fit to the next
PROGRESS = 0.85  # of the unexplained variance, left by the fit before
HIDDEN = 0.4  # With a signal, and more than this unexplained, terms may yet show.
CLEAR_GAP = 4.0  # mean deviations of the values above it
PILE = 8  # times as many answers as share another value; above such a pile, one deviation will do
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
    floors: list[float] = field(default_factory=list)  # Values below all these mean "forbidden".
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
        before, (rows, answers) = self._unexplained(), self._cohort()
        self.floors = list(map(_floor_of, answers[_is_finite(answers), 1:].T))
        works, design = self._works(answers), _design(rows, fitting.levels)
        working = design if works.all() else _design(rows[works], fitting.levels)
        for column, sums in enumerate(self.objectives, 1):
            if not sums.is_exact:
                sums.fit(working, answers[works, column], fitting)
                sums.try_penalties(working, answers[works, column], fitting)
        if not self.violation.is_exact:
            worst = 1 - 2 * answers[:, 0].min(initial=0, where=works)
            self.violation.fit(design, np.where(works, -answers[:, 0], worst), fitting)
        self.fit_limits(recent, fitting)
        self._plan(design, fitting.levels, float(works.mean()), before)

    def fit_limits(self, recent: Cohort, fitting: Fitting) -> None:
        rows, answers = self._cohort()
        rows = np.concatenate([rows[-MOST_RECENT:], recent.solutions[:, : rows.shape[1]]])
        answers = np.concatenate([answers[-MOST_RECENT:], recent.fitness])
        works = self._works(answers)
        violations = -answers[works, 0]
        if len(np.unique(violations[violations > 0])) > 1:
            self.violation.try_limits(_design(rows[works], fitting.levels), violations, fitting)
        elif not (is_allowed := works & (answers[:, 0] == 0)).all():
            self.violation.try_boundary(_design(rows, fitting.levels), is_allowed, fitting)

    def _plan(self, design: Design, levels: Levels, success: float, before: float) -> None:
        count, had_progressed = len(self.answers), self.is_progressing
        self.is_progressing = self._unexplained() < PROGRESS * before
        self.next_fit = GROWTH * count
        if count < (for_pairs := samples_for_all_pairs(design)):
            self.next_fit = min(self.next_fit, for_pairs)
        is_hiding = any(sums.terms and sums.unexplained > HIDDEN for sums in self.objectives)
        each = USUAL_SAMPLES if is_hiding else FIRST_SAMPLES / max(success, LEAST_SUCCESS)
        self.wanted = each * levels.contrasts
        if self.is_progressing or had_progressed:
            self.wanted = max(self.wanted, self.next_fit)

    def _cohort(self) -> Cohort:
        return Cohort(np.array(self.rows).reshape(len(self.answers), -1), np.array(self.answers))

    def _works(self, answers: Doubles) -> NDArray[np.bool_]:
        works: NDArray[np.bool_] = _is_finite(answers) & (answers[:, 1:] > self.floors).any(axis=1)
        return works

    def _inexact(self) -> list[Sums]:
        return [sums for sums in (*self.objectives, self.violation) if not sums.is_exact]

    def _unexplained(self) -> float:
        return sum(sums.unexplained for sums in self._inexact())


def _design(rows: Bytes, levels: Levels) -> Design:
    return design_of(levels.of(rows), levels.counts)


def _is_finite(answers: Doubles) -> NDArray[np.bool_]:
    is_finite: NDArray[np.bool_] = np.abs(answers).max(axis=1) < LARGEST
    return is_finite


def _floor_of(values: Doubles) -> float:
    """Many a function gives a forbidden candidate 0, or another value far below all real ones."""
    if len(values) < 2:
        return -np.inf
    ordered = np.sort(values)
    last = np.diff(ordered).argmax()
    gap, above = ordered[last + 1] - ordered[last], ordered[last + 1 :]
    is_one_value = (
        last > len(values) / len(np.unique(values)) * PILE and ordered[last] == ordered[0]
    )
    is_clear = 0 < (1 if is_one_value else CLEAR_GAP) * np.abs(above - above.mean()).mean() < gap
    return float(ordered[last] + gap / 2) if is_clear else -np.inf
