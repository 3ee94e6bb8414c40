"""Fits terms to random samples, searches them for free, and evaluates what that finds."""

import math
from functools import partial
from typing import Self

import numpy as np
from msgspec import field

from ltga.engine.kernels.arrays import Doubles
from ltga.engine.model.learned import LARGEST, LearnedTerms
from ltga.engine.model.regression.certain import certain_tables
from ltga.engine.model.regression.design import Design, Group, design_of
from ltga.engine.model.regression.levels import Levels
from ltga.engine.model.regression.stepwise import fit_stepwise
from ltga.engine.model.regression.tables import Fit
from ltga.engine.search.lanes.black_box import BlackBoxLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.tactic import NEXT, UNPROMISING, Promise, SharedState, Tactic

# Samples are counted for each contrast, of which a bit has one.
FEWEST_CONTRASTS, MOST_CONTRASTS = 12, 1200
FIRST_FIT, FIRST_SAMPLES, USUAL_SAMPLES = 3, 6.5, 16
MOST_BYTES = 2**26  # of samples
WEIGHT = 10.0
PROGRESS = 1.1  # times the parameters of the fit before
IDLE_SWEEPS = 1.5
QUICK_GROWTH, SLOW_GROWTH = 1.12, 1.4  # of the samples between fits, with progress and without
# Work is about a tenth of a nanosecond. A sum of 100 bits takes half of the first to learn.
FIRST_WORK, WORK_EXPONENT, WORK_PER_EVALUATION = 1e10, 2.5, 4e4
GOOD_FIT = 0.1  # unexplained; from here on, the fit's own errors decide where its optimum lies
MOST_PROPOSALS = 8  # from one fit; halved by each fit that gains nothing
SAMPLES_PER_PASS = 4  # over the fit, in a search of it
LEAST_PENALTY, MOST_PENALTY = 1 / 16, 256.0


class Regressing(Tactic):
    rows: bytearray = field(default_factory=bytearray)
    answers: list[tuple[float, float]] = field(default_factory=list)  # each sample's fitness
    value: Fit = field(default_factory=Fit)
    shortfall: Fit = field(default_factory=Fit)  # of the violation, with failure as the worst
    penalty: float = 2.0  # the shortfall's weight against the value, adapted to the proposals
    fitted: int = 0  # samples
    next_fit: float = 0.0
    leads_until: float = 0.0
    parameters: int = 0
    work: int = 0
    proposals: int = 0  # left to make from this fit
    fruitless: int = 0

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        """A compiled function gives a thousand answers in the time that one takes to fit."""
        contrasts = _levels(search).contrasts
        if not search.oracle or not FEWEST_CONTRASTS <= contrasts <= MOST_CONTRASTS:
            return None
        return cls(next_fit=FIRST_FIT * contrasts, leads_until=FIRST_SAMPLES * contrasts)

    def promise(self, search: Search) -> Promise:
        is_leading = len(self.answers) < self.leads_until and self._can_afford(search)
        return Promise.FAIR if is_leading else Promise.POOR

    def weight(self, search: Search) -> float:
        if self.proposals:
            return NEXT
        if search.ledger.evaluations < FIRST_FIT * search.moves or not self._can_afford(search):
            return 0.0
        if len(self.answers) >= self.leads_until:
            return UNPROMISING
        idle = search.ledger.evaluations - search.ledger.tally.improved_at / len(search.sizes)
        return NEXT if idle > IDLE_SWEEPS * search.moves else WEIGHT

    def step(self, search: Search, lane: BlackBoxLane, shared: SharedState) -> None:
        if self.proposals:
            self._propose(search, lane, shared)
        elif len(self.answers) >= self.next_fit:
            self._fit(search)
        else:
            for _ in range(max(len(search.sizes) // (4 * len(search.lanes)), 1)):
                solution, fitness = lane.evaluate(search.random_solution())
                self.rows += solution[: len(search.sizes)].data
                self.answers.append(fitness)

    def learned_terms(self, search: Search) -> LearnedTerms | None:
        if not self.value.tables:
            return None
        tables = certain_tables(*self._samples(search, self.fitted)[0], self.value)
        return LearnedTerms(_levels(search).as_terms(tables), 0.0)

    def _can_afford(self, search: Search) -> bool:
        size = max(len(search.sizes) / 100, 1)
        earned = WORK_PER_EVALUATION * size * search.ledger.evaluations
        return len(self.rows) < MOST_BYTES and self.work < FIRST_WORK * size**WORK_EXPONENT + earned

    def _samples(self, search: Search, count: int) -> list[tuple[Design, Doubles]]:
        """Those with a value, and all with their shortfall."""
        levels = _levels(search)
        rows = levels.of(np.array(self.rows).reshape(-1, len(search.sizes))[:count])
        feasibility, value = np.array(self.answers[:count]).T
        works = np.abs(value) - feasibility < LARGEST
        worst = 1 - 2 * feasibility.min(initial=0, where=works)
        design = design_of(rows, levels.counts)
        working = design if works.all() else design_of(rows[works], levels.counts)
        return [(working, value[works]), (design, np.where(works, -feasibility, worst))]

    def _fit(self, search: Search) -> None:
        self.fitted, levels = len(self.answers), _levels(search)
        self.value, self.shortfall = (
            fit_stepwise(design, answers, fit, levels.allows, partial(self._spend, search))
            for (design, answers), fit in zip(
                self._samples(search, self.fitted), (self.value, self.shortfall), strict=True
            )
        )
        unexplained = max((fit.unexplained for fit, _ in self._fits()), default=1.0)
        earlier, self.parameters = self.parameters, sum(fit.parameters for fit, _ in self._fits())
        if self.parameters > PROGRESS * earlier:
            wanted = min(USUAL_SAMPLES * self.parameters, 2 * self.fitted)
            self.leads_until = max(self.leads_until, wanted)
        if self.parameters and unexplained > GOOD_FIT:
            self.leads_until = max(self.leads_until, USUAL_SAMPLES * levels.contrasts)
        is_close = 10 * levels.contrasts < self.fitted < self.leads_until
        self.next_fit = self.fitted * (QUICK_GROWTH if is_close else SLOW_GROWTH)
        batch = max(MOST_PROPOSALS >> self.fruitless, 1) if unexplained < GOOD_FIT else 1
        self.proposals = batch if self._fits() else 0
        self.fruitless += unexplained < GOOD_FIT

    def _spend(self, search: Search, work: int) -> None:
        self.work += work
        search.context.clock.poll()

    def _fits(self) -> list[tuple[Fit, float]]:
        signed = (self.value, 1.0), (self.shortfall, -self.penalty)
        return [(fit, factor) for fit, factor in signed if fit.tables]

    def _propose(self, search: Search, lane: BlackBoxLane, shared: SharedState) -> None:
        """Thompson sampling: all but a fit's last proposal come from tables within its errors."""
        self.proposals -= 1
        tables: list[tuple[Group, Doubles]] = []
        for fit, factor in self._fits():
            error = 0.5 * bool(self.proposals) / math.sqrt(fit.precision)
            for group, table in fit.tables.items():
                errors = search.random.normal(0, error * math.sqrt(len(table)), len(table))
                tables.append((group, factor * (table + errors)))
        terms, passes = _levels(search).as_terms(tables), self.fitted // SAMPLES_PER_PASS
        best = search.ledger.best_fitness
        positions, _ = search.solve_other(search, terms, passes)
        proposal = lane.evaluate(search.variables.codec.widened(positions[np.newaxis])[0])
        change = 2.0 if proposal.fitness.feasibility < 0 else 0.8
        self.penalty = min(max(self.penalty * change, LEAST_PENALTY), MOST_PENALTY)
        if proposal.fitness > best:
            self.fruitless = 0
            shared.waiting.append(proposal)


def _levels(search: Search) -> Levels:
    return Levels(search.sizes, search.variables.codec.ordered)
