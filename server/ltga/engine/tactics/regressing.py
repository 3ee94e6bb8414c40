"""Fits terms to random samples, searches them for free, and evaluates what that finds."""

import math
from functools import partial
from typing import Self

import numpy as np
from msgspec import field

from ltga.engine.accounts.individual import FAILED, Cohort, Fitness
from ltga.engine.kernels.arrays import Bytes, Doubles
from ltga.engine.model.learned import LARGEST, LearnedTerms
from ltga.engine.model.regression.certain import certain_groups, certain_tables
from ltga.engine.model.regression.design import Design, Group, design_of
from ltga.engine.model.regression.levels import Levels, constrained
from ltga.engine.model.regression.stepwise import GOOD_FIT, fit_stepwise
from ltga.engine.model.regression.tables import Fit
from ltga.engine.search.lanes.black_box import BlackBoxLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.tactic import NEXT, UNPROMISING, Promise, SharedState, Tactic, is_discrete
from ltga.engine.tactics.walking.tactic import SHORTEST_LEG

FEWEST_CONTRASTS, MOST_CONTRASTS = 12, 1200  # A bit has one contrast.
MOST_SAMPLES, MOST_BYTES = 2**17, 2**26
FIRST_EVALUATIONS, FIRST_SWEEPS = 500, 3  # go to tactics that gain at once
IDLE_SWEEPS = 1.5  # in which no other tactic gains, after which it goes before them all

# Samples for each contrast: at the first fit, to look for a signal, and to follow one up.
FIRST_FIT, FIRST_SAMPLES, USUAL_SAMPLES = 3, 6.5, 20
LEAST_SUCCESS = 0.25  # Down to this share, samples that fail are made up for.
PROGRESS = 1.1  # times the parameters of the fit before; that doubles the samples that it may take
CLOSE_SAMPLES = 10  # for each contrast. About here terms begin to show, and fits come quickly.
QUICK_GROWTH, SLOW_GROWTH, LATE_GROWTH = 1.12, 1.4, 2.0  # of the samples, from fit to fit

# A unit of work takes about a tenth of a nanosecond. These are for 100 variables.
FIRST_WORK, WORK_EXPONENT, WORK_PER_EVALUATION = 1e10, 2.5, 1e4

STRICTNESS = 3.0  # Doubtful links help a fit to grow, but make a good one hard to search.
# A good fit may decide any near tie wrongly, and those grow with the variables and its errors.
PROPOSALS_PER_ERROR, PROPOSALS_PER_VARIABLE = 8, 0.25  # for each variable; the lesser counts
FEWEST_PROPOSALS, MOST_PROPOSALS = 3, 64
BOLDNESS = 0.5, 1.5  # times the standard errors; bolder draws reach the runners-up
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
    has_proposed: bool = False
    record: Fitness = FAILED  # It stays, though a noisy best may fall.
    rival_gained_at: int = 0  # evaluations

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        """A compiled function gives a thousand answers in the time that one takes to fit."""
        contrasts = _levels(search).contrasts
        if (
            not search.oracle
            or not is_discrete(search)
            or not FEWEST_CONTRASTS <= contrasts <= MOST_CONTRASTS
        ):
            return None
        return cls(next_fit=FIRST_FIT * contrasts, leads_until=FIRST_SAMPLES * contrasts)

    def promise(self, search: Search) -> Promise:
        is_leading = len(self.answers) < self.leads_until and self._can_afford(search)
        return Promise.FAIR if is_leading else Promise.POOR

    def weight(self, search: Search) -> float:
        if self.proposals:
            return NEXT
        # What the other lanes are about to walk counts already, or many would walk far too long.
        evaluations = search.ledger.evaluations + SHORTEST_LEG * (len(search.lanes) - 1)
        is_early = evaluations < max(FIRST_EVALUATIONS, FIRST_SWEEPS * search.moves)
        if is_early or not self._can_afford(search):
            return 0.0
        if len(self.answers) >= self.leads_until:
            return UNPROMISING
        is_idle = evaluations - self.rival_gained_at > IDLE_SWEEPS * search.moves
        return NEXT if is_idle else self.share.merit

    def step(self, search: Search, lane: BlackBoxLane, shared: SharedState) -> None:
        if self.proposals:
            self._propose(search, lane, shared)
        elif len(self.answers) >= self.next_fit:
            self._fit(search)
            if self.next_fit >= self.leads_until:  # Until then, there is hardly any mixing.
                shared.pyramid.links = self._links(search)
        else:
            self._sample(search, lane)

    def review(self, search: Search) -> None:
        if search.ledger.best_fitness > self.record:
            self.record = search.ledger.best_fitness
            self.rival_gained_at = search.ledger.tally.improved_at // len(search.sizes)

    def learned_terms(self, search: Search) -> LearnedTerms | None:
        if not self.value.tables:
            return None
        tables = certain_tables(*self._samples(search, self.fitted)[0], self.value)
        return LearnedTerms(_levels(search).as_terms(tables), 0.0)

    def _can_afford(self, search: Search) -> bool:
        size = max(len(search.sizes) / 100, 1)
        earned = WORK_PER_EVALUATION * size * search.ledger.evaluations
        has_room = len(self.answers) < MOST_SAMPLES and len(self.rows) < MOST_BYTES
        return has_room and self.work < FIRST_WORK * size**WORK_EXPONENT + earned

    def _sample(self, search: Search, lane: BlackBoxLane) -> None:
        """Several in a step, as far as the lanes together do not overshoot the next fit."""
        due = int(self.next_fit - len(self.answers)) // (4 * len(search.lanes))
        count = max(min(due, len(search.sizes) // 4), 1)
        solutions = np.array([search.random_solution() for _ in range(count)])
        lane.evaluate_each(cohort := Cohort(solutions, np.empty((count, 2))))
        self.rows += solutions[:, : len(search.sizes)].tobytes()
        self.answers += map(tuple, cohort.fitness.tolist())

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
        values, shortfalls = self._samples(search, self.fitted)
        spend = partial(self._spend, search)
        self.value = fit_stepwise(*values, self.value, levels.allows, spend, STRICTNESS)
        self.shortfall = fit_stepwise(*shortfalls, self.shortfall, levels.allows, spend, STRICTNESS)
        unexplained = max((fit.unexplained for fit, _ in self._fits()), default=1.0)
        is_good = unexplained < GOOD_FIT
        self._plan(levels.contrasts / max(len(values[1]) / self.fitted, LEAST_SUCCESS), is_good)
        if self._fits():
            share = min(PROPOSALS_PER_ERROR * math.sqrt(unexplained), PROPOSALS_PER_VARIABLE)
            wanted = max(int(share * len(search.sizes)), FEWEST_PROPOSALS)
            self.proposals = min(wanted, MOST_PROPOSALS) if is_good else 1
            self.has_proposed = False

    def _plan(self, unit: float, is_good: bool) -> None:
        """`unit` is as many samples as give a value for each contrast."""
        earlier, self.parameters = self.parameters, sum(fit.parameters for fit, _ in self._fits())
        wanted = (USUAL_SAMPLES if self.parameters and not is_good else FIRST_SAMPLES) * unit
        if self.parameters > PROGRESS * earlier:
            wanted = max(wanted, min(USUAL_SAMPLES * self.parameters, 2 * self.fitted))
        self.leads_until = max(self.leads_until, wanted)
        is_close = not is_good and CLOSE_SAMPLES * unit < self.fitted < self.leads_until
        growth = SLOW_GROWTH if self.fitted < self.leads_until else LATE_GROWTH
        self.next_fit = self.fitted * (QUICK_GROWTH if is_close else growth)

    def _spend(self, search: Search, work: int) -> None:
        self.work += work
        search.context.clock.poll()

    def _fits(self) -> list[tuple[Fit, float]]:
        signed = (self.value, 1.0), (self.shortfall, -self.penalty)
        return [(fit, factor) for fit, factor in signed if fit.tables]

    def _links(self, search: Search) -> Bytes:
        links = np.zeros((len(search.sizes),) * 2, np.uint8)
        for fit, _ in self._fits():
            for group in certain_groups(fit, _levels(search).counts):
                links[np.ix_(group, group)] = 1
        return links

    def _propose(self, search: Search, lane: BlackBoxLane, shared: SharedState) -> None:
        """Thompson sampling: all but a fit's first proposal come from tables within its errors."""
        assert search.oracle
        is_first, self.has_proposed = not self.has_proposed, True
        self.proposals -= 1
        boldness = 0.0 if is_first else search.random.uniform(*BOLDNESS)
        tables: list[tuple[Group, Doubles]] = []
        for fit, factor in self._fits():
            error = boldness / math.sqrt(fit.precision)
            for group, table in fit.tables.items():
                errors = search.random.normal(0, error * math.sqrt(len(table)), len(table))
                tables.append((group, factor * (table + errors)))
        terms, passes = _levels(search).as_terms(tables), self.fitted // SAMPLES_PER_PASS
        if search.context.constraints:
            terms = constrained(terms, search.context.constraints.tables)
        positions, _ = search.solve_other(search, terms, passes)
        proposal = lane.evaluate(search.variables.codec.widened(positions[np.newaxis])[0])
        if search.oracle.repeats and not is_first:  # The errors leave little to choose from.
            self.proposals = self.proposals * 3 // 4
        change = 2.0 if proposal.fitness.feasibility < 0 else 0.8
        self.penalty = min(max(self.penalty * change, LEAST_PENALTY), MOST_PENALTY)
        if proposal.fitness > self.record and proposal.fitness >= search.ledger.best_fitness:
            self.record = proposal.fitness
        if is_first and proposal.fitness > FAILED:
            shared.waiting.insert(0, proposal)


def _levels(search: Search) -> Levels:
    return Levels(search.sizes, search.variables.codec.ordered)
