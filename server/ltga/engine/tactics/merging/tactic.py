"""Anneals replicas, and looks for the best solution that can be pieced together from several.

Spins that keep their relative signs in all of them become one block. What is left is a far
smaller Ising model, most of which can be eliminated, and the rest is annealed and merged again.
"""

from typing import NamedTuple, Self

import numpy as np

from ltga.engine.fitness.terms.objective import Objective
from ltga.engine.fitness.terms.quadratic import Replicas
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.moves.anneal import Cooling
from ltga.engine.search.search import Search
from ltga.engine.tactics.annealing_schedule import COLD, HOT, annealed_replicas
from ltga.engine.tactics.merging.graph import IsingGraph, Spins, contract, tidied
from ltga.engine.tactics.merging.reduction import Reduction
from ltga.engine.tactics.tactic import SPECIALIST, SharedState, Tactic

DELAY_EVALUATIONS, DELAY_TICKS = 1000, 2**22  # A problem solved sooner needs no merging.
FIRST_SWEEPS, GROWTH, MOST_TICKS = 500.0, 1.3, 2**28
PARTNERS, INNER_PARTNERS = 6, 3  # beside the solution to improve
BLOCK_SWEEPS = 100
HEAT = 1.4  # Beside a short anneal's; hubs and blocks freeze earlier than other spins.
FEWEST_MERGES, MOST_MERGES, SWEEPS_PER_MERGE = 5, 48, 200
MOST_KEPT, KEPT_MERGES = 16, 3
NUMPY_TICKS = 20_000  # about what the calls of one merge take, however small it is


class Merging(Tactic):
    sweeps: float = FIRST_SWEEPS
    kept: Spins | None = None  # the best of its earlier steps

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        objective = search.objective
        return cls() if objective and objective.couplings and not objective.is_constrained else None

    def weight(self, search: Search) -> float:
        ledger = search.ledger
        is_due = ledger.evaluations >= DELAY_EVALUATIONS and ledger.tally.ticks >= DELAY_TICKS
        return SPECIALIST / 2 * self.share.merit if is_due else 0.0

    def step(self, search: Search, lane: TermLane, shared: SharedState) -> None:
        reduction, sweeps = lane.objective.derived(_reduced), int(self.sweeps)
        core, random = reduction.core, np.random.default_rng(search.random.integers(2**63))
        self.sweeps = max(self.sweeps, min(self.sweeps * GROWTH, MOST_TICKS / max(core.spins, 256)))
        search.fresh(lane)
        merger = _Merger(lane, random, shared.annealing.typical_loss(lane))
        replicas = merger.anneal(core, sweeps)
        merges = min(max(sweeps // SWEEPS_PER_MERGE, FEWEST_MERGES), MOST_MERGES)
        found = merger.evolve(core, replicas, merges)[:, :1]
        assert search.ledger.tally.best
        best = 1 - 2 * np.append(0, search.ledger.tally.best.solution).astype(np.int8)
        known = [found, best[reduction.kept, None], *([] if self.kept is None else [self.kept])]
        kept = merger.evolve(core, _distinct(np.hstack(known)), KEPT_MERGES)
        self.kept = kept[:, :MOST_KEPT]
        spins = reduction.expand(kept[:, :1])[:, 0]
        lane.evaluate((spins[1:] != spins[0]).astype(np.uint8))
        lane.climb()
        shared.leave_for_mixing(search, lane)


class _Merger(NamedTuple):
    lane: TermLane
    random: np.random.Generator
    loss: float

    def anneal(self, graph: IsingGraph, sweeps: int) -> Spins:
        """The best first."""
        start = self.random.integers(2, size=graph.spins - 1, dtype=np.uint8)
        cooling = Cooling(self.loss * HOT * HEAT, self.loss * COLD, sweeps)
        bits = annealed_replicas(self.lane, Replicas.of(graph.couplings()), cooling, start)
        spins = np.ones((graph.spins, len(bits)), np.int8)
        spins[1:] -= 2 * bits.T.view(np.int8)
        return _best_first(graph, spins)

    def evolve(self, graph: IsingGraph, solutions: Spins, merges: int) -> Spins:
        """Improves each in turn with a few of the others. The best first."""
        count = solutions.shape[1]
        for merge in range(merges if count > 1 else 0):
            others = (merge + 1 + self.random.permutation(count - 1)[:PARTNERS]) % count
            chosen = solutions.take([merge % count, *others], axis=1)
            solutions[:, [merge % count]] = self._merge(graph, chosen, is_inner=False)
        return _best_first(graph, solutions)

    def _merge(self, graph: IsingGraph, solutions: Spins, is_inner: bool) -> Spins:
        """No worse than the first of them."""
        blocks = np.arange(graph.spins)
        cut = IsingGraph(0, np.empty_like(graph.ends), np.empty_like(graph.weights))
        count, edges = self.lane.perform(contract, graph, solutions, blocks, cut)
        self.lane.discount(-NUMPY_TICKS)
        reduction = Reduction.of(tidied(count, cut.ends[:edges], cut.weights[:edges]))
        core = reduction.core
        flips = np.ones((core.spins, 1), np.int8)
        if len(core.weights):
            replicas = self.anneal(core, BLOCK_SWEEPS)[:, :INNER_PARTNERS]
            flips = _best_first(core, np.hstack([replicas, flips]))
            flips = flips[:, :1] if is_inner else self._merge(core, flips, is_inner=True)
        return solutions[:, :1] * reduction.expand(flips)[blocks]


def _reduced(objective: Objective) -> Reduction:
    assert objective.couplings
    return Reduction.of(IsingGraph.of(objective.couplings))


def _best_first(graph: IsingGraph, solutions: Spins) -> Spins:
    return solutions.take(np.argsort(-graph.scores(solutions), kind="stable"), axis=1)


def _distinct(solutions: Spins) -> Spins:
    firsts = {column.tobytes(): column for column in solutions.T}
    return np.column_stack(list(firsts.values()))
