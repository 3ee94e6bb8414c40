"""Searches a model of all the objectives for free, and evaluates what it expects on the front.

The model is the problem's own terms, or else a regression on uniform samples.
"""

from functools import cached_property
from typing import Self

import numpy as np
from msgspec import field

from ltga.core.pareto import spread
from ltga.engine.accounts.front import Front
from ltga.engine.accounts.individual import Cohort
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.model.front.explore import explore, hash_of
from ltga.engine.model.front.fitting import Fitting
from ltga.engine.model.front.samples import GROWTH, MOST_RECENT, Samples
from ltga.engine.model.front.stand_in import StandIn
from ltga.engine.model.regression.levels import Levels
from ltga.engine.search.lanes.aimed import AimedLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.regressing import FEWEST_CONTRASTS, MOST_CONTRASTS
from ltga.engine.tactics.tactic import NEXT, UNPROMISING, SharedState, Tactic, is_discrete

FIRST_EVALUATIONS, FIRST_SWEEPS = 500, 3  # go to tactics that gain at once
HALF, MOST = 1.5, 6.0  # weights of sampling, against about 1.5 for all other tactics
# Moves on the model: in one search, and in all of them so far.
FEWEST_MOVES, FIRST_MOVES, MOST_MOVES = 2**12, 2**16, 2**21
FREE_MOVES, MOVES_PER_EVALUATION, WITH_TERMS = 2**22, 256, 8
MOVES_PER_NEIGHBOUR = 32  # of each member, at most; more while nothing is found
SUMS, FEWEST_PASSES = 6, 128  # weighted sums in one search, and passes over each
FEWEST_PROPOSALS = 32
MISSES_PER_HIT, FREE_MISSES = 3, 8  # With more, the rest of a search's proposals are dropped.
MOST_TRIED = 2**14


class Modelling(Tactic):
    samples: Samples | None = None
    proposals: list[Bytes] = field(default_factory=list)
    tried: list[int] = field(default_factory=list)  # hashes of proposals that added nothing
    out: int = 0
    hits: int = 0  # of the latest search's proposals
    misses: int = 0
    moves: int = FIRST_MOVES
    all_moves: int = 0
    afresh: bool = True  # Every second search solves weighted sums, if it can.
    fruitless: int = 0  # searches in a row
    search_at: int = 0  # evaluations
    refit_at: float = 0.0  # of the limits, which may be wrong just where the front meets them

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        levels = _levels(search)
        if search.terms:
            return cls() if search.moves else None
        if not is_discrete(search) or not FEWEST_CONTRASTS <= levels.contrasts <= MOST_CONTRASTS:
            return None
        return cls(samples=Samples.over(levels, len(search.settings.objectives)))

    def weight(self, search: Search) -> float:
        if self.proposals or self._search_is_due(search):
            self.share.repay(self.share.debt)
            return NEXT
        samples, first = self.samples, max(FIRST_EVALUATIONS, FIRST_SWEEPS * search.moves)
        if not samples or samples.is_complete or search.ledger.evaluations < first:
            return 0.0
        if len(samples.answers) >= samples.wanted:
            return UNPROMISING
        return MOST if samples.is_progressing else HALF

    def step(self, search: Search, lane: AimedLane, shared: SharedState) -> None:
        if self.proposals:
            self._evaluate_proposal(search, lane)
        elif self._search_is_due(search):
            self._search(search, lane)
        elif self.samples and len(self.samples.answers) >= self.samples.next_fit:
            self.samples.fit(_recent(search), _fitting(search))
            self._forget_model()
            self.fruitless, self.search_at, self.afresh = 0, 0, True
            self.moves, self.tried = max(self.moves, FIRST_MOVES), []
        else:
            self._sample(search, lane)

    def _sample(self, search: Search, lane: AimedLane) -> None:
        assert self.samples
        signs = lane.front.objectives.signs
        for _ in range(max(len(search.sizes) // (4 * len(search.lanes)), 1)):
            solution, (feasibility, _) = lane.evaluate(search.random_solution())
            values = lane.oracle.values if feasibility > -np.inf else np.zeros(len(signs))
            self.samples.rows += solution[: len(search.sizes)].data
            self.samples.answers.append((feasibility, *(signs * values).tolist()))

    def _search_is_due(self, search: Search) -> bool:
        earned = FREE_MOVES + MOVES_PER_EVALUATION * search.ledger.evaluations
        return (
            (not self.samples or self.samples.has_model)
            and not self.out
            and search.ledger.evaluations >= self.search_at
            and self.all_moves < earned * (1 if self.samples else WITH_TERMS)
        )

    def _search(self, search: Search, lane: AimedLane) -> None:
        model, front = self._model(search), lane.front
        self.all_moves += self.moves
        self.hits = self.misses = 0
        if self.afresh and model.has_sums:
            self.proposals = [self._solve_sum(search, lane, turn) for turn in range(SUMS)]
        elif not front.violation:
            tried, poller = np.array(self.tried, np.uint64), search.context.clock.poller
            rows, points = explore(model, front, tried, self.moves, search.random, poller)
            chosen = spread(points, max(FEWEST_PROPOSALS, len(front) // 2))
            self.proposals = list(rows[chosen[::-1]])
        self.afresh = not self.afresh
        if not self.proposals:
            self._review_search(search, front)

    def _solve_sum(self, search: Search, lane: AimedLane, turn: int) -> Bytes:
        """The first few favour one objective each, which finds the ends of the front."""
        weights = lane.aim(search.random)
        if turn < len(weights) and not search.random.integers(1 + self.all_moves // MOST_MOVES):
            weights = np.where(np.arange(len(weights)) == turn, 1, 1e-4) / lane.front.rays.spans
        passes = max(self.moves // (2 * len(search.sizes)), FEWEST_PASSES)
        positions, _ = search.solve_other(search, self._model(search).weighted(weights), passes)
        row: Bytes = search.variables.codec.widened(positions[np.newaxis])[0]
        return row

    def _evaluate_proposal(self, search: Search, lane: AimedLane) -> None:
        proposal, gain = self.proposals.pop(), lane.gain
        self.out += 1
        lane.evaluate(proposal)
        self.out -= 1
        if lane.gain > gain:
            self.hits += 1
        else:
            self.misses += 1
            self.tried.append(int(hash_of(proposal)))
            del self.tried[:-MOST_TRIED]
        if self.misses > FREE_MISSES + MISSES_PER_HIT * self.hits:
            self.proposals.clear()
        if not (self.proposals or self.out):
            self._review_search(search, lane.front)

    def _review_search(self, search: Search, front: Front) -> None:
        """A model that misleads is trusted only near the front. Any other is searched longer."""
        has_misled = self.misses > FREE_MISSES + MISSES_PER_HIT * self.hits
        self.moves = self.moves // 4 if has_misled else 2 * self.moves
        most = MOVES_PER_NEIGHBOUR * search.moves * len(front) << min(self.fruitless, 20)
        self.moves = max(min(self.moves, most, MOST_MOVES), FEWEST_MOVES)
        self.fruitless = 0 if self.hits and not has_misled else self.fruitless + 1
        pause = int(FEWEST_PROPOSALS * (2 ** min(self.fruitless, 40) - 2))
        self.search_at = search.ledger.evaluations + pause
        if (
            self.misses > FREE_MISSES
            and self.samples
            and search.ledger.evaluations >= self.refit_at
        ):
            self.refit_at = GROWTH * search.ledger.evaluations
            self.samples.fit_limits(_recent(search), _fitting(search))
            self._forget_model()

    def _model(self, search: Search) -> StandIn:
        if not self._made:
            self._made.append(
                StandIn.of(search.context, search.terms, search.settings, self.samples)
            )
        return self._made[0]

    def _forget_model(self) -> None:
        self._made.clear()

    @cached_property
    def _made(self) -> list[StandIn]:
        """It follows from the fields, so no snapshot holds it."""
        return []


def _levels(search: Search) -> Levels:
    return Levels(search.sizes, search.variables.codec.ordered)


def _fitting(search: Search) -> Fitting:
    return Fitting(_levels(search), search.random, search.context.clock.poll)


def _recent(search: Search) -> Cohort:
    assert search.oracle
    return search.oracle.seen.since(max(len(search.oracle.seen) - MOST_RECENT, 0))
