"""Bayesian optimization of the first few hundred evaluations, with several objectives."""

from typing import Self

from ltga.engine.model.gaussian.front_proposer import FrontProposer
from ltga.engine.model.gaussian.process import Process
from ltga.engine.search.search import Search
from ltga.engine.tactics.bayesian import Bayesian


class FrontBayesian(Bayesian):
    proposer: FrontProposer | None = None

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        if search.is_quick or not (tactic := super().suited_to(search)):
            return None
        codec = search.variables.codec
        tactic.proposer = FrontProposer.over(codec)
        tactic.proposer.objectives = [Process.over(codec) for _ in search.settings.objectives]
        return tactic

    def _idle_evaluations(self, search: Search) -> int:
        return search.ledger.evaluations - search.ledger.tally.improved_at // len(search.sizes)
