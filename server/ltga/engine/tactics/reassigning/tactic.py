"""Chooses where the annealer of choices applies, and sets its temperatures."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from ltga.engine.kernels.arrays import Doubles, Longs
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.moves.anneal import NOISE
from ltga.engine.search.search import Search
from ltga.engine.tactics.annealing_schedule import LAXER, STRICTER
from ltga.engine.tactics.reassigning.anneal import Schedule, State, adopt, anneal, measure_losses
from ltga.engine.tactics.reassigning.model import WALL, Model
from ltga.engine.tactics.reassigning.rows import Rows
from ltga.engine.tactics.reassigning.suitability import model_of
from ltga.engine.tactics.tactic import SPECIALIST, SharedState, Tactic

FIRST_SWEEPS, GROWTH = 64, 1.2
MOST_WORK, WORK_PER_CHOICE = 2**28, 64  # in options looked at: an anneal of a few seconds
HOTS = 0.04, 0.25  # the range to draw from, as shares of what any move loses at a local optimum
COLD = 0.15  # as a share of what the mildest moves lose
QUENCH_SWEEPS, QUENCH_PARTNERS, MOST_PARTNERS = 12, 2, 12
QUENCH_PRICE_STEPS, PRICE_STEP = (4.0, 1.5, 1.1), 1.02
REGION_HOT, REGION_SWEEPS = 0.5, 30
CHOICE_SWEEPS_PER_REGION = 200
FROM_BEST_EVERY = 3  # steps
SPARSE_LEAD = 2.0  # Where choices have neighbourhoods, mixing gains about as much.


class Reassigning(Tactic):
    lead: float = SPECIALIST  # until its first step has seen the model
    steps: int = 0
    sweeps: float = FIRST_SWEEPS
    strictness: float = 1.0  # what a broken constraint on a pair costs, in typical values

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        return cls() if search.objective and not search.objective.mirrored else None

    def weight(self, search: Search) -> float:
        return self.lead * self.share.merit

    def step(self, search: Search, lane: TermLane, shared: SharedState) -> None:
        if (model := lane.objective.derived(model_of)) is None:
            self.lead = 0.0
            return
        self.lead = SPARSE_LEAD if model.is_sparse else SPECIALIST
        self.steps += 1
        effort, rows = lane.effort, model.rows(self.strictness)
        annealer = _Annealer(lane, model, rows, State.empty(rows, model.sides))
        self._anneal(search, annealer)
        lane.discount(annealer.saving(lane.effort - effort))
        found = lane.evaluate(model.decode(annealer.state.values))
        if model.has_pair_constraints:
            change = STRICTER if found.fitness.feasibility < 0 else 1 / LAXER
            self.strictness = min(max(self.strictness * change, 1e-3), WALL)
        lane.climb()
        shared.leave_for_mixing(search, lane)

    def _anneal(self, search: Search, annealer: "_Annealer") -> None:
        """Everything, from a random start; then regions of that. Or else regions of the best."""
        model, best = annealer.model, search.ledger.tally.best
        assert best
        sweeps, widths = int(self.sweeps), np.diff(annealer.rows.firsts)
        most = MOST_WORK / float((widths + WORK_PER_CHOICE).sum())
        self.sweeps = max(self.sweeps, min(self.sweeps * GROWTH, most))
        from_best = model.is_sparse and self.steps % FROM_BEST_EVERY == 0
        usual, schedule = annealer.quench(
            model.encode(best.solution) if from_best else search.random.integers(widths + 1)
        )
        if not from_best:
            hot = usual * math.exp(search.random.uniform(*np.log(HOTS)))
            annealer.forget_best()
            annealer.run(schedule._replace(hot=hot, sweeps=sweeps))
        if model.is_sparse:
            regions = 1 + int(sweeps * len(widths) // CHOICE_SWEEPS_PER_REGION)
            annealer.run(
                schedule._replace(hot=usual * REGION_HOT, sweeps=REGION_SWEEPS, regions=regions)
            )


class _Annealer(NamedTuple):
    lane: TermLane
    model: Model
    rows: Rows
    state: State

    def run(self, schedule: Schedule) -> None:
        self._perform(anneal, schedule, self._noise)

    def forget_best(self) -> None:
        self.state.totals.best = -math.inf

    def quench(self, start: Longs) -> tuple[float, Schedule]:
        """Climbs while the prices settle. What any move then loses, and a schedule to suit."""
        self._perform(adopt, start)
        least_cost = self.model.typical_value / 100
        nothing = 1e-9 * least_cost
        steps = QUENCH_PRICE_STEPS if len(self.state.prices) else QUENCH_PRICE_STEPS[:1]
        for step in steps:
            self.run(Schedule(nothing, nothing, QUENCH_SWEEPS, QUENCH_PARTNERS, step, least_cost))
        losses = np.empty((4, len(start)))
        self._perform(measure_losses, self._noise, losses)
        best_change, best_swap, any_change, any_swap = losses
        is_swapped = best_swap < best_change
        mildest, usual = (
            np.append(part[(part > nothing) & (part < self.model.wall / 2)], least_cost * 100)
            for part in (losses[:2].min(axis=0), np.where(is_swapped, any_swap, any_change))
        )
        cold, partners = COLD * np.quantile(mildest, 0.1), MOST_PARTNERS * is_swapped.mean()
        return usual.mean(), Schedule(cold, cold, 0, round(partners), PRICE_STEP, least_cost)

    def saving(self, ticks: int) -> int:
        """How many of its ticks were not needed, beside the time that a draft takes for one."""
        land, totals = self.lane.objective.landscape, self.state.totals
        looked_up = np.diff(land.link_starts) @ np.sqrt(land.sizes - 1) + land.pairs.size / 32
        tick = 8 + looked_up / len(land.sizes)
        return ticks - int((totals.added / 8 + totals.looked_up) / tick)

    @property
    def _noise(self) -> Doubles:
        return np.resize(NOISE, len(NOISE) + np.diff(self.rows.firsts).max())

    def _perform(self, kernel: Callable[..., None], *arguments: object) -> None:
        self.lane.perform(kernel, self.rows, self.model.sides, self.state, *arguments)
