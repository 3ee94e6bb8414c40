"""Learns a black box's terms, searches them for free, and evaluates what that finds."""

from typing import Self

import numpy as np
from msgspec import field

from ltga.engine.accounts.individual import Individual
from ltga.engine.model.bisection.isolate import MAX_ORDER, Probe
from ltga.engine.model.bisection.polynomial import Model, empty_model
from ltga.engine.model.bisection.precision import EXACT, Precision, precision_of
from ltga.engine.model.bisection.probe import TOO_DENSE, Findings, explore, verify
from ltga.engine.model.bisection.tables import as_terms
from ltga.engine.model.learned import LARGEST, LearnedTerms
from ltga.engine.search.lanes.black_box import BlackBoxLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.tactic import (
    BEHIND,
    FINISHED,
    LEADING,
    NEXT,
    UNPROMISING,
    Promise,
    SharedState,
    Tactic,
    is_discrete,
)

FIRST_SWEEPS, FIRST_TURNS = 2.5, 14  # of walking, which leave a good base
NEIGHBOURS = 8  # of the base, whose answers show how the function rounds
LEAST_REACH, SHORT_REACH = 2.0, 3.0  # It stays at the least where every probe disagrees.
# Below this reach the regression needs fewer answers, on a problem so small that it can afford to.
QUICK_REACH, TERMS_TO_JUDGE_SPEED, SMALL_PROBLEM = 8.0, 12, 80
MANY_LANES, MOVES_PER_LANE = 12, 8  # With fewer moves for each, lanes find the same terms.
LONG_REACH = 1 / 16  # as a share of the variables
TERMS_TO_JUDGE_REACH, TERMS_TO_JUDGE_DENSITY = 4, 24
FREE_REJECTIONS, REJECTIONS_PER_TERM = 3, 0.25
USUAL_EVALUATIONS = 40  # for each move; past these, its share falls
TERMS_TO_DOUBLE = 20  # its share until then: the more it has found, the surer it is to finish
MOST_PROBES = 48  # in one step
AGREEMENTS = 10  # in a row, after which the model is worth searching
LARGEST_TABLE = 1024
FIRST_PASSES = 256  # over the model, in its first search
PASSES_PER_EVALUATION = 64  # at most; each search that finds nothing better quarters it
NODES_PER_MOVE, MOST_NODES = 128, 2**20


class Learning(Tactic):
    model: Model | None = None
    findings: Findings = field(default_factory=Findings)
    passes: int = 0  # of the latest search of the model as it now is
    searched_nodes: int = 0
    fruitless: int = 0
    is_solved: bool = False  # That search proved its optimum.

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        return cls() if search.moves and not search.objective and is_discrete(search) else None

    def promise(self, search: Search) -> Promise:
        """A bisection waits for its own earlier answers, so it cannot keep many lanes busy."""
        if self.findings.agreements >= AGREEMENTS:
            return Promise.GOOD
        has_too_many_lanes = len(search.lanes) >= max(search.moves / MOVES_PER_LANE, MANY_LANES)
        if has_too_many_lanes or self._is_hopeless(search) or not self._is_promising():
            return Promise.POOR
        is_judged = search.moves <= SMALL_PROBLEM and self.findings.terms >= TERMS_TO_JUDGE_SPEED
        return Promise.POOR if is_judged and not self._has_few_terms(search) else Promise.GOOD

    def learned_terms(self, search: Search) -> LearnedTerms | None:
        """Terms that turn up everywhere may be noise, or coarse rounding."""
        is_sound = self.findings.agreements >= AGREEMENTS or self._has_few_terms(search)
        return as_terms(self.model, search.sizes) if self.model and is_sound else None

    def weight(self, search: Search) -> float:
        if self._is_hopeless(search) or (self.share.running and not search.shares_state):
            return 0.0
        if not self.model:
            first = max(FIRST_SWEEPS * search.moves, FIRST_TURNS * len(search.lanes))
            has_base = max(map(abs, search.ledger.best_fitness)) < LARGEST
            return LEADING if has_base and search.ledger.evaluations >= first else 0.0
        if self.findings.agreements >= AGREEMENTS:
            return NEXT if self._search_is_due(search) else FINISHED
        if not self._is_promising():
            return UNPROMISING
        overrun = self.share.spent / (USUAL_EVALUATIONS * search.moves * len(search.sizes))
        if overrun > 1:
            return max(LEADING / overrun**3, BEHIND)
        return LEADING * (1 + self.findings.terms / TERMS_TO_DOUBLE)

    def step(self, search: Search, lane: BlackBoxLane, shared: SharedState) -> None:
        best, evaluations = search.ledger.tally.best, search.ledger.evaluations
        assert best
        precision = EXACT if self.model else _measure_precision(search, lane, best)
        if not self.model:  # Another lane may have begun it meanwhile.
            capacity = min(4096 + NODES_PER_MOVE * search.moves, MOST_NODES)
            self.model = empty_model(best, precision, search.sizes, capacity)
            self.findings.reach = LEAST_REACH
        probe = Probe(
            np.flatnonzero(search.sizes > 1).astype(np.uint32),
            np.empty(len(search.sizes), np.uint8),
            np.empty(MAX_ORDER + 1, np.uint32),
            min(evaluations // 2, LARGEST_TABLE),
        )
        lane.draft.solution[:] = self.model.base
        if self.findings.agreements >= AGREEMENTS and self._search_is_due(search):
            self._search_model(search, lane, probe)
        else:
            probes = 1 + min(6 + self.findings.terms, MOST_PROBES) // len(search.lanes)
            lane.perform(explore, self.model, self.findings, probe, probes, AGREEMENTS)

    def _has_few_terms(self, search: Search) -> bool:
        """If pairs interact, about (variables / reach)² of them are left to find."""
        return self.findings.reach >= min(len(search.sizes) ** 0.5, QUICK_REACH)

    def _is_hopeless(self, search: Search) -> bool:
        reach, density = self.findings.reach, self.findings.density
        # A long reach shows that the variables which all interact are few enough to learn.
        is_short = reach < max(LONG_REACH * len(search.sizes), SHORT_REACH)
        is_full = self.model is not None and self.model.totals["nodes"][0] == len(self.model.nodes)
        return bool(is_full or (density >= TOO_DENSE and is_short))

    def _is_promising(self) -> bool:
        found = self.findings
        return (
            (found.reach > LEAST_REACH or found.terms < TERMS_TO_JUDGE_REACH)
            and (found.density < TOO_DENSE or found.terms < TERMS_TO_JUDGE_DENSITY)
            and found.rejections <= FREE_REJECTIONS + REJECTIONS_PER_TERM * found.terms
        )

    def _search_is_due(self, search: Search) -> bool:
        assert self.model
        if self.model.totals["nodes"][0] != self.searched_nodes:
            return True
        earned = max(PASSES_PER_EVALUATION / 4**self.fruitless, 0.5) * search.ledger.evaluations
        return not self.is_solved and 2 * self.passes <= earned

    def _search_model(self, search: Search, lane: BlackBoxLane, probe: Probe) -> None:
        assert self.model and search.ledger.tally.best
        self.searched_nodes = int(self.model.totals["nodes"][0])
        self.passes = max(2 * self.passes, FIRST_PASSES)
        terms = as_terms(self.model, search.sizes).terms
        solution, self.is_solved = search.solve_other(search, terms, self.passes)
        best = search.ledger.best_fitness
        if not lane.perform(verify, self.model, self.findings, probe, solution):
            self.passes = 0
        self.fruitless = 0 if search.ledger.best_fitness > best else min(self.fruitless + 1, 4)


def _measure_precision(search: Search, lane: BlackBoxLane, base: Individual) -> Precision:
    """The model needs these answers anyway, and the walk has left most of them in the cache."""
    answers = [base.fitness.value]
    for variable in np.flatnonzero(search.sizes > 1)[:NEIGHBOURS]:
        neighbour = base.solution.copy()
        neighbour[variable] = (int(neighbour[variable]) + 1) % search.sizes[variable]
        answers.append(lane.evaluate(neighbour).fitness.value)
    return precision_of(np.array([answer for answer in answers if abs(answer) < LARGEST]))
