"""Bayesian optimization of an external function's first few hundred evaluations."""

from typing import Self

import numpy as np
from msgspec import field

from ltga.engine.accounts.individual import FAILED
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.model.blas import one_thread
from ltga.engine.model.gaussian.process import MOST_VARIABLES
from ltga.engine.model.gaussian.proposer import Proposer, best_first
from ltga.engine.model.gaussian.sampling import latin_hypercube
from ltga.engine.search.lanes.black_box import BlackBoxLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.tactic import AT_ONCE, LEADING, SharedState, Tactic

FIRST_SPREAD, FIRST_ANSWERS = 12, 2  # evaluations, and those of them that did not fail
# A proposal's cost grows with the evaluations squared, and with evaluations times variables.
MOST_EVALUATIONS, MOST_VALUES = 350, 11_000
REFINING_AFTER = 150  # evaluations; real values are then refined sooner by an evolution strategy
PATIENCE = 150  # evaluations without a gain, after which it gives way
MOST_MISSES = 3  # steps in a row that found nothing both new and within the constraints


class Bayesian(Tactic):
    spread: list[Bytes] = field(default_factory=list)  # what is left of the first sample
    proposer: Proposer | None = None
    pending: list[bytes] = field(default_factory=list)
    misses: int = 0
    is_over: bool = False

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        if not (search.oracle and search.moves and len(search.sizes) <= MOST_VARIABLES):
            return None
        codec = search.variables.codec
        spread = latin_hypercube(codec, FIRST_SPREAD - 1, search.random)
        # Users set a range around what they expect, so its middle is tried early.
        spread[-1] = np.where(codec.ordered[codec.owners], codec.middle, spread[-1])
        spread = codec.canonical(spread)
        if constraints := search.context.constraints:
            spread = spread[constraints.violations(spread) == 0]
        return cls(spread=list(spread))

    def weight(self, search: Search) -> float:
        if not self.is_over and self._has_had_its_turn(search):
            self.is_over, self.proposer = True, None
        if self.is_over:
            return 0.0
        if search.variables.is_wide and search.ledger.evaluations >= REFINING_AFTER:
            return LEADING
        self.share.repay(self.share.debt)  # Owing nothing, it goes before every other tactic.
        return AT_ONCE

    def step(self, search: Search, lane: BlackBoxLane, shared: SharedState) -> None:
        assert search.oracle
        seen = search.oracle.seen.since(0)
        answers = (seen.fitness[:, 0] > FAILED.feasibility).sum()
        if len(seen.fitness) >= FIRST_SPREAD and answers >= FIRST_ANSWERS:
            self.proposer = self.proposer or Proposer.over(search.variables.codec)
            with one_thread():
                candidate = self.proposer.propose(search.context, seen, self.pending, search.random)
        else:
            candidate = self.spread.pop() if self.spread else _random_row(search)
            if candidate.tobytes() in self.pending or (seen.solutions == candidate).all(1).any():
                candidate = None
        self.misses = self.misses + 1 if candidate is None else 0
        if candidate is None:
            candidate = _random_row(search)
        row = candidate.tobytes()
        self.pending.append(row)
        lane.evaluate(candidate)
        self.pending.remove(row)

    def _has_had_its_turn(self, search: Search) -> bool:
        assert search.oracle
        seen, most = search.oracle.seen, min(MOST_EVALUATIONS, MOST_VALUES // len(search.sizes))
        return (
            len(seen) + len(self.pending) >= most
            or (len(seen) > PATIENCE and self._idle_evaluations(search) > PATIENCE)
            or self.misses >= MOST_MISSES
        )

    def _idle_evaluations(self, search: Search) -> int:
        assert search.oracle
        return len(search.oracle.seen) - int(best_first(search.oracle.seen.since(0))[0])


def _random_row(search: Search) -> Bytes:
    return search.variables.canonical(search.random_solution())
