"""The default algorithm: tactics share the effort by weight, and one pyramid mixes their finds."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ltga.engine.algorithms.population import Population
from ltga.engine.algorithms.pyramid import Pyramid
from ltga.engine.individual import Individual
from ltga.engine.lanes.lane import Lane
from ltga.engine.lanes.terms import TermLane
from ltga.engine.search import Search
from ltga.engine.tactics.annealing import Annealing
from ltga.engine.tactics.eliminating import Eliminating
from ltga.engine.tactics.learning import Learning
from ltga.engine.tactics.mixing import Mixing
from ltga.engine.tactics.tactic import Tactic
from ltga.engine.tactics.walking import Walking

MIXING_AFTER_SWEEPS = 6


@dataclass
class Portfolio:
    mixing: Mixing
    eliminating: Eliminating | None = None
    annealing: Annealing | None = None
    walking: Walking | None = None
    learning: Learning | None = None
    pyramid: Pyramid = field(default_factory=Pyramid)
    clock: float = 0.0

    @classmethod
    def suited_to(cls, search: Search, starts: list[Individual]) -> Portfolio:
        portfolio = cls(Mixing(starts=starts))
        if search.settings.mixing_only:
            return portfolio
        if isinstance(search.lanes[0], TermLane):
            portfolio.eliminating, portfolio.annealing = Eliminating(), Annealing()
        elif search.moves:
            portfolio.walking = Walking()
            portfolio.learning = None if search.settings.noisy else Learning()
            portfolio.mixing.not_before = MIXING_AFTER_SWEEPS * search.moves
        return portfolio

    @property
    def population(self) -> Population | None:
        return self.pyramid.levels[0].members if self.pyramid.levels else None

    def advance(self, search: Search) -> None:
        search.each(partial(self._step, search) for _ in search.epoch())

    def _step(self, search: Search, lane: Lane[Any]) -> None:
        ledger = search.ledger
        if ledger.tally.best is None:
            search.fresh(lane)
        tactic, weight = self._choose(search)
        # Its likely cost is charged in advance, or every free lane would choose it too.
        advance, effort, best = tactic.cost / weight, lane.effort, ledger.best_fitness
        tactic.clock += advance
        tactic.running += 1
        tactic.step(search, lane, self.pyramid)
        tactic.running -= 1
        tactic.cost = max(lane.effort - effort, 1)
        tactic.spent += tactic.cost
        tactic.clock += tactic.cost / weight - advance
        if ledger.best_fitness > best:
            tactic.won_at = ledger.tally.ticks
        ledger.end_generation()

    def _choose(self, search: Search) -> tuple[Tactic, float]:
        tactics = filter(
            None, [self.eliminating, self.annealing, self.walking, self.learning, self.mixing]
        )
        ready = [(tactic, weight) for tactic in tactics if (weight := tactic.weight(search))]
        for tactic, _ in ready:  # Time with nothing to do earns no credit.
            tactic.clock = max(tactic.clock, self.clock)
        tactic, weight = min(ready, key=lambda entry: entry[0].clock)
        self.clock = tactic.clock
        return tactic, weight
