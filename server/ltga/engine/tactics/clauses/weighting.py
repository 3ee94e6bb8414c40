"""Local search that makes a hard rule weigh more for as long as it stays broken.

After Morris's breakout method (1993). As in the SPB scheme of Zheng, Chen, Li and He (2024), the
soft rules count as one more constraint, "beat the best so far", whose weight is the pressure.
"""

import math
from typing import Self

import msgspec
import numpy as np

from ltga.engine.accounts.meter import Meter
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.random import random_below, random_fraction
from ltga.engine.search.drafts.terms import TermDraft
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.clauses.effort import LEAD, flip_ticks, run_walk, step_ticks
from ltga.engine.tactics.clauses.formula import CLAUSE, HARD_LOSS, Formula, formula_of, has_tables
from ltga.engine.tactics.clauses.walker import HARD, SOFT, Walk, Walker, count_table, flip
from ltga.engine.tactics.tactic import SharedState, Tactic

SAMPLE = 50  # candidates compared for one flip
RANDOM_SHARE = 0.05  # of the flips that leave a local optimum
PRESSURE_GROWTH, MOST_PRESSURE = 1.001, 1e9  # The second is a multiple of the least.
PATIENCE, PATIENCE_GROWTH = 1500.0, 1.2  # flips a variable, in which a walk has not improved


class Weighting(Tactic):
    walks: list[Walk] = msgspec.field(default_factory=list)  # that no lane is on
    patience: float = PATIENCE
    begun: int = 0

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        formula = formula_of(search.objective)
        return cls() if formula and formula.hard else None

    def weight(self, search: Search) -> float:
        formula = formula_of(search.objective)
        return self.share.merit * (LEAD if formula and not has_tables(formula) else 1)

    def step(self, search: Search, lane: TermLane, shared: SharedState) -> None:
        formula = formula_of(search.objective)
        assert formula
        walk = self.walks.pop(0) if self.walks else self._begin(search, formula)
        progress, began = walk.progress, walk.progress.flips
        ticks = step_ticks(self.share, formula)
        run_walk(lane, formula, walk, ticks, _walk, flip_ticks(formula), _least_pressure(formula))
        if progress.best_flips > began:
            lane.evaluate(walk.best)
            shared.leave_for_mixing(search, lane)
        if progress.flips - progress.best_flips < self.patience * len(search.sizes):
            self.walks.append(walk)
        else:
            self.patience *= PATIENCE_GROWTH

    def _begin(self, search: Search, formula: Formula) -> Walk:
        best, self.begun = search.ledger.tally.best, self.begun + 1
        assert best
        walk = Walk.start(formula, best.solution if self.begun % 2 else search.random_solution())
        walk.progress.pressure = _least_pressure(formula)
        return walk


def _least_pressure(formula: Formula) -> float:
    """That at which a typical soft rule weighs as much as a hard one does at first."""
    bases, weights = formula.bases[formula.hard :], formula.weights[formula.hard :]
    tables = bases[bases != CLAUSE]
    losses = np.concatenate([weights[bases == CLAUSE], formula.losses[tables.min(initial=2**62) :]])
    return HARD_LOSS / float(losses[losses > 0].mean()) if losses.any() else 0.0


@kernel
def _walk(draft: TermDraft, walker: Walker, ticks: int, price: int, least: float) -> None:
    formula, progress, ends = walker.formula, walker.progress, walker.broken_ends
    for _ in range(ticks // price + 1):
        draft.pay(price, 1)
        variable = _best_candidate(walker, draft.meter)
        if variable < 0:
            if not ends[HARD] and not progress.cost:
                return
            _raise_weights(walker, least)
            first = 0 if ends[HARD] else formula.hard
            count = ends[HARD] if ends[HARD] else ends[SOFT] - first
            rule = walker.broken[first + random_below(draft.meter, count)]
            variable = _best_member(walker, rule, draft.meter)
        flip(walker, variable)


@inlined
def _best_candidate(walker: Walker, meter: Meter) -> int:
    """Of a sample, the one that gains most, or -1 if none gains."""
    progress, best, best_key = walker.progress, -1, (0.0, 0)
    samples, seen = progress.candidates > SAMPLE, 0
    while seen < (SAMPLE if samples and progress.candidates else progress.candidates):
        slot = np.uint32(random_below(meter, progress.candidates) if samples else seen)
        variable = walker.candidates[slot]
        key = walker.worth(variable), -walker.flipped_at[variable]
        if key[0] <= 0:
            progress.candidates -= 1
            walker.candidates[slot] = walker.candidates[np.uint32(progress.candidates)]
            walker.is_candidate[variable] = 0
            continue
        seen += 1
        if key > best_key and -key[1] != progress.flips:
            best, best_key = int(variable), key
    return best


@inlined
def _best_member(walker: Walker, rule: int, meter: Meter) -> int:
    """Mostly the one whose flip mends the rule at the least loss; in a tie, the longest at rest."""
    formula = walker.formula
    start, end = formula.starts[rule], formula.starts[np.uint32(rule + 1)]
    best, best_key = formula.members[start + random_below(meter, end - start)], (-math.inf, 0)
    if random_fraction(meter) < RANDOM_SHARE:
        return int(best)
    for place in range(start, end):
        variable = formula.members[place]
        key = walker.worth(variable), -walker.flipped_at[variable]
        is_better = key > best_key and -key[1] != walker.progress.flips
        if is_better and (formula.bases[rule] == CLAUSE or walker.table_gain(rule, place) > 0):
            best, best_key = variable, key
    return int(best)


@inlined
def _raise_weights(walker: Walker, least: float) -> None:
    formula, progress, ends = walker.formula, walker.progress, walker.broken_ends
    for rule in walker.broken[: ends[HARD]]:
        if formula.bases[rule] == CLAUSE:
            walker.weights[rule] += HARD_LOSS
            walker.count_clause(rule, HARD_LOSS)
        else:
            walker.weights[rule] += 1
            count_table(walker, rule, 1)
    if not progress.best_broken and progress.cost >= progress.best_cost:
        # Hard weights rise only in equal steps, so the pressure must not outrun broken ones.
        growth = 1.0 if ends[HARD] else PRESSURE_GROWTH
        progress.pressure = min(progress.pressure * growth + least, MOST_PRESSURE * least)
        for rule in walker.broken[formula.hard : ends[SOFT]]:
            for place in range(formula.starts[rule], formula.starts[np.uint32(rule + 1)]):
                walker.raise_gain(formula.members[place], SOFT, 0)
