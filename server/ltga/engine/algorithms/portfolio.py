"""The default algorithm: tactics share the effort by weight, and one pyramid mixes their finds."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self, cast

from ltga.core.parameter import Scalar
from ltga.core.settings import DEFAULT_ALGORITHM, Settings
from ltga.engine.accounts.individual import Individual
from ltga.engine.algorithms.algorithm import Algorithm
from ltga.engine.model.learned import LearnedTerms
from ltga.engine.search import pyramid
from ltga.engine.search.lanes.lane import Lane
from ltga.engine.search.population import MEMBER_BYTES, Population
from ltga.engine.search.search import Search
from ltga.engine.tactics.catalogue import TACTICS, AnyTactic
from ltga.engine.tactics.mixing import Mixing
from ltga.engine.tactics.tactic import Promise, SharedState, Tactic


@dataclass
class Portfolio(Algorithm):
    name = DEFAULT_ALGORITHM
    scores_every_pair = False

    shared: SharedState
    tactics: list[AnyTactic]

    @staticmethod
    def own_settings(variables: int) -> dict[str, Scalar]:
        return {"mixing_only": False}

    @classmethod
    def memory(cls, settings: Settings, variables: int, tree_bytes: int) -> int:
        members = min(pyramid.capacity(variables), settings.max_evaluations or 2**62)
        return settings.threads * tree_bytes + members * (2 * variables + MEMBER_BYTES)

    @classmethod
    def begin(cls, search: Search, starts: list[Individual]) -> Self:
        if search.settings.mixing_only:
            return cls(SharedState(starts), [Mixing()])
        suited = (kind.suited_to(search) for kind in TACTICS)
        return cls(SharedState(starts), [cast(AnyTactic, tactic) for tactic in suited if tactic])

    def advance(self, search: Search) -> None:
        search.each(partial(self._step, search) for _ in search.epoch())

    def populations(self) -> list[Population]:
        return [level.members for level in self.shared.pyramid.levels]

    def learned_terms(self, search: Search) -> LearnedTerms | None:
        return next(filter(None, (tactic.learned_terms(search) for tactic in self.tactics)), None)

    def _step(self, search: Search, lane: Lane[Any]) -> None:
        if search.ledger.tally.best is None:
            search.fresh(lane)
        tactic = self._choose(search)
        charged, effort, improvements = tactic.share.begin_step(), lane.effort, lane.improvements
        tactic.step(search, lane, self.shared)
        tactic.share.end_step(charged, lane.effort - effort)
        for each in self.tactics:
            if lane.improvements > improvements:
                each.share.note_improvement(is_own=each is tactic)
            each.review(search)
        search.ledger.end_generation()

    def _choose(self, search: Search) -> Tactic:
        """The one whose debt is paid off first."""
        promises = [tactic.promise(search) for tactic in self.tactics]
        ready = [
            (tactic, weight)
            for tactic, promise in zip(self.tactics, promises, strict=True)
            if promise in (Promise.NONE, max(promises)) and (weight := tactic.weight(search))
        ]
        waits = [tactic.share.debt / weight for tactic, weight in ready]
        shortest = min(waits)
        for tactic, weight in ready:
            tactic.share.repay(shortest * weight)
        return ready[waits.index(shortest)][0]
