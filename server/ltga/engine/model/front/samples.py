"""Uniform samples of a function with several objectives, the models of them, and when to go on."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ltga.engine.accounts.individual import Cohort
from ltga.engine.model.front.fitting import Sums
from ltga.engine.model.learned import LARGEST
from ltga.engine.model.regression.design import design_of
from ltga.engine.model.regression.levels import Levels
from ltga.engine.model.regression.quadratic import samples_for_all_pairs

# Samples for each contrast: at the first fit, to look for a signal, and at most to follow one up.
FIRST_FIT, FIRST_SAMPLES, USUAL_SAMPLES = 2.5, 6.5, 100
GROWTH = 1.3  # of the samples, from one fit to the next
PROGRESS = 0.85  # of the unexplained variance, left by the fit before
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
        return all(sums.parts for sums in self.objectives)

    @property
    def is_complete(self) -> bool:
        return len(self.rows) >= MOST_BYTES or not self._inexact()

    def fit(
        self, levels: Levels, recent: Cohort, random: np.random.Generator, poll: Callable[[], None]
    ) -> None:
        count, before = len(self.answers), self._unexplained()
        rows = np.array(self.rows).reshape(count, -1)
        answers, design = np.array(self.answers), design_of(levels.of(rows), levels.counts)
        works = np.abs(answers).max(axis=1) < LARGEST
        working = design if works.all() else design_of(levels.of(rows[works]), levels.counts)
        for column, sums in enumerate(self.objectives, 1):
            if not sums.is_exact:
                sums.fit(working, answers[works, column], levels, poll)
        if not self.violation.is_exact:
            worst = 1 - 2 * answers[:, 0].min(initial=0, where=works)
            self.violation.fit(design, np.where(works, -answers[:, 0], worst), levels, poll)
        self.fit_limits(levels, recent, random)
        self.is_progressing = self._unexplained() < PROGRESS * before
        self.next_fit = GROWTH * count
        if count < (for_pairs := samples_for_all_pairs(design)):
            self.next_fit = min(self.next_fit, for_pairs)
        if any(sums.parts for sums in self.objectives if not sums.is_exact):
            self.wanted = max(self.wanted, USUAL_SAMPLES * levels.contrasts)
        if self.is_progressing:
            self.wanted = max(self.wanted, self.next_fit)

    def fit_limits(self, levels: Levels, recent: Cohort, random: np.random.Generator) -> None:
        rows = np.array(self.rows).reshape(len(self.answers), -1)[-MOST_RECENT:]
        rows = np.concatenate([rows, recent.solutions[-MOST_RECENT:, : rows.shape[1]]])
        sampled = np.array(self.answers[-MOST_RECENT:])[:, 0]
        violations = -np.concatenate([sampled, recent.fitness[-MOST_RECENT:, 0]])
        known = violations < LARGEST
        if violations[known].any():
            design = design_of(levels.of(rows[known]), levels.counts)
            self.violation.fit_as_limits(design, violations[known], levels, random)

    def _inexact(self) -> list[Sums]:
        return [sums for sums in (*self.objectives, self.violation) if not sums.is_exact]

    def _unexplained(self) -> float:
        return sum(sums.unexplained for sums in self._inexact())
