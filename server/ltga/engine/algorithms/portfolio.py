"""The default algorithm: tactics share the effort by weight, and one pyramid mixes their finds."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any

from ltga.engine.algorithms.population import Population
from ltga.engine.individual import Individual
from ltga.engine.lanes.lane import Lane
from ltga.engine.lanes.terms import TermLane
from ltga.engine.search import Search
from ltga.engine.tactics.annealing import Annealing
from ltga.engine.tactics.commons import Commons
from ltga.engine.tactics.eliminating import Eliminating, stop_at_bound
from ltga.engine.tactics.learning import Learning
from ltga.engine.tactics.mixing import Mixing
from ltga.engine.tactics.tactic import Tactic
from ltga.engine.tactics.walking import Walking

# A step of mixing is long, so the quicker tactics get a head start.
MIXING_AFTER_SWEEPS = 0.5
MIXING_AFTER_PASSES = 30
WIN_MEMORY = 0.7


@dataclass
class Portfolio:
    commons: Commons
    mixing: Mixing
    eliminating: Eliminating | None = None
    annealing: Annealing | None = None
    walking: Walking | None = None
    learning: Learning | None = None

    @classmethod
    def suited_to(cls, search: Search, starts: list[Individual]) -> Portfolio:
        portfolio = cls(Commons(starts), Mixing())
        if search.settings.mixing_only:
            return portfolio
        if isinstance(lane := search.lanes[0], TermLane):
            portfolio.eliminating = Eliminating(is_quadratic=lane.objective.couplings is not None)
            portfolio.annealing = Annealing()
            portfolio.mixing.anneals = True
            portfolio.mixing.debt = MIXING_AFTER_PASSES * len(search.sizes)
        elif search.moves:
            sweep = search.moves * len(search.sizes)
            portfolio.walking = Walking()
            portfolio.learning = None if search.settings.noisy else Learning()
            portfolio.mixing.cost = 2 * sweep
            portfolio.mixing.debt = MIXING_AFTER_SWEEPS * sweep
        return portfolio

    @property
    def population(self) -> Population | None:
        levels = self.commons.pyramid.levels
        return levels[0].members if levels else None

    def advance(self, search: Search) -> None:
        search.each(partial(self._step, search) for _ in search.epoch())

    def _step(self, search: Search, lane: Lane[Any]) -> None:
        ledger = search.ledger
        if ledger.tally.best is None:
            search.fresh(lane)
            if self.eliminating:  # Something decent, should planning outlast the budget.
                lane.climb()
        tactic = self._choose(search)
        # Its likely cost is charged in advance, or every free lane would choose it too.
        advance, effort, records = tactic.cost, lane.effort, lane.records
        tactic.debt += advance
        tactic.running += 1
        tactic.step(search, lane, self.commons)
        tactic.running -= 1
        tactic.cost = max(lane.effort - effort, 1)
        tactic.spent += tactic.cost
        tactic.debt = max(tactic.debt + tactic.cost - advance, 0.0)
        if lane.records > records:
            for rival in self._tactics:
                rival.wins = rival.wins * WIN_MEMORY + (1 - WIN_MEMORY) * (rival is tactic)
        if self.eliminating and isinstance(lane, TermLane):
            stop_at_bound(search, lane)
        ledger.end_generation()

    @property
    def _tactics(self) -> list[Tactic]:
        tactics = self.eliminating, self.annealing, self.walking, self.learning, self.mixing
        return [tactic for tactic in tactics if tactic]

    def _choose(self, search: Search) -> Tactic:
        """The one whose debt is paid off first."""
        ready = [(tactic, weight) for tactic in self._tactics if (weight := tactic.weight(search))]
        chosen, weight = min(ready, key=lambda entry: entry[0].debt / entry[1])
        wait = chosen.debt / weight
        for tactic, weight in ready:
            tactic.debt = max(tactic.debt - wait * weight, 0.0)
        return chosen
