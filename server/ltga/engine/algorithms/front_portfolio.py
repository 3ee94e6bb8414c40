"""The default algorithm with several objectives. Tactics earn effort by adding to the front."""

from dataclasses import dataclass
from typing import Any, Self, cast

from ltga.engine.accounts.individual import Individual
from ltga.engine.algorithms.portfolio import Portfolio
from ltga.engine.search.search import Search
from ltga.engine.tactics.catalogue import FRONT_TACTICS, AnyFrontTactic
from ltga.engine.tactics.front.aiming import AimedMixing, AimedWalking
from ltga.engine.tactics.front.breeding import Breeding
from ltga.engine.tactics.front.redrawing import Redrawing
from ltga.engine.tactics.tactic import SharedState

RIVALS = AimedWalking, Breeding, AimedMixing  # The others set their own weights.


@dataclass
class FrontPortfolio(Portfolio):
    tactics: list[AnyFrontTactic]  # type: ignore[assignment]

    @classmethod
    def begin(cls, search: Search, starts: list[Individual]) -> Self:
        """The starts are on the front already, if they belong there."""
        kinds = (AimedMixing, Redrawing) if search.settings.mixing_only else FRONT_TACTICS
        suited = filter(None, (kind.suited_to(search) for kind in kinds))
        return cls(SharedState([]), [cast(AnyFrontTactic, tactic) for tactic in suited])

    def _step(self, search: Search, lane: Any) -> None:
        while not len(lane.front):
            search.fresh(lane)
        tactic = self._choose(search)
        charged, effort, gain = tactic.share.begin_step(), lane.effort, lane.gain
        tactic.step(search, lane, self.shared)
        tactic.share.end_step(charged, lane.effort - effort)
        tactic.share.note_gain(lane.gain - gain, lane.effort - effort, search.ledger.tally.ticks)
        rivals = [each.share for each in self.tactics if isinstance(each, RIVALS)]
        total = sum(share.rate for share in rivals)
        for share in rivals:
            share.wins = share.rate / total if total else 1 / len(rivals)
        search.ledger.end_generation()
