"""A SAT solver on the hard rules: for a first feasible solution, and then for better ones nearby.

Where constraints imply long chains of changes, propagation follows them and single flips cannot.
"""

import itertools
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from ltga.engine.kernels.arrays import Bytes, Longs
from ltga.engine.kernels.compile import compiling, kernel
from ltga.engine.search.drafts.terms import TermDraft, score_whole
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.clauses.effort import LEAD, LONGEST_TICKS
from ltga.engine.tactics.clauses.formula import CLAUSE, Formula, formula_of
from ltga.engine.tactics.tactic import Share, SharedState, Tactic

MOST_LITERALS = 2**25  # The solver takes about 20 bytes for each.
WIDEST_TABLE = 8  # variables, for a constraint that is no count and must be listed as clauses
CALL_PROPAGATIONS = 2**18  # A call cannot be cancelled, and this keeps it to some 30 ms.
MOVE_CONFLICTS = 300
LOADING_TICKS, PROPAGATION_TICKS = 12, 2  # for a clause, and for a variable that is propagated
FEWEST_LOADS, STEP_SHARE = 4, 0.5  # A step loads the solver anew, so it must be long beside that.


class Propagation(Tactic):
    is_over: bool = False  # The rules cannot all be kept, or cannot be given to the solver.

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        formula = formula_of(search.objective)
        if not formula or len(formula.members) > MOST_LITERALS:
            return None
        return cls(Share(debt=LOADING_TICKS * len(formula.bases)))

    def weight(self, search: Search) -> float:
        formula, best = formula_of(search.objective), search.ledger.best_fitness
        if self.is_over or self.share.running or not formula:
            return 0.0
        if not formula.hard:
            return self.share.merit
        return self.share.merit * (LEAD if best.feasibility < 0 else LEAD / 2)

    def step(self, search: Search, lane: TermLane, shared: SharedState) -> None:
        formula, best = formula_of(search.objective), search.ledger.tally.best
        assert formula and best
        with compiling():  # Like a kernel's, its loading is no part of the run's time.
            from pysat.solvers import Minicard
        loading = LOADING_TICKS * len(formula.bases)
        length = min(int(STEP_SHARE * self.share.spent), LONGEST_TICKS)
        end = lane.effort + max(FEWEST_LOADS * loading, length)
        with Minicard() as solver:
            # With no hard rules, the one question is whether every clause can be satisfied.
            model = _Model(solver, lane, formula, formula.hard or len(formula.bases))
            found = model.load() and model.first_solution(best.solution, end)
            if found is False:
                self.is_over = True
            elif found:
                model.improve(search.random, end)
                lane.evaluate(model.solution)
                shared.leave_for_mixing(search, lane)
        lane.discount(min(lane.effort - end, 0))  # Having nothing to do earns it no more turns.


class _Model:
    """Variable `v` is `v + 1` to the solver. Assuming a soft clause's `selector` makes it hold."""

    def __init__(self, solver: Any, lane: TermLane, formula: Formula, hard: int) -> None:
        self._solver, self._lane, self._formula, self._hard = solver, lane, formula, hard
        self._count = len(lane.draft.solution)
        self._literals = (formula.members.astype(np.int64) + 1) * np.sign(formula.strides)
        self._soft = hard + np.flatnonzero(formula.bases[hard:] == CLAUSE)
        are_units = np.diff(formula.starts)[self._soft] == 1
        units = self._literals[formula.starts[self._soft]]
        self._selectors = np.where(are_units, units, self._count + np.cumsum(~are_units))
        self._propagations = 0
        self.solution: Bytes = np.zeros(self._count, np.uint8)
        self._score = 0

    def load(self) -> bool:
        """Whether the solver can hold every hard rule."""
        formula, add = self._formula, self._solver.add_clause
        add([self._count, -self._count])  # so that every variable exists
        are_clauses = formula.bases[: self._hard] == CLAUSE
        if not all(map(self._add_table, np.flatnonzero(~are_clauses).tolist())):
            return False
        for clause in self._clauses(np.flatnonzero(are_clauses)):
            add(clause)
        longer = self._selectors > self._count
        pairs = zip(
            self._clauses(self._soft[longer]), self._selectors[longer].tolist(), strict=True
        )
        for clause, selector in pairs:
            add([*clause, -selector])
        return True

    def first_solution(self, near: Bytes, end: int) -> bool | None:
        """None if the effort ran out first."""
        self.solution = near
        self._prefer_selectors()
        is_feasible = self._formula.hard and not self._lane.objective.fitness(near).feasibility
        found = self._solve(self._as_literals(near).tolist()) if is_feasible else None
        while found is None and self._lane.effort < end:
            found = self._solve([])
        if found:
            self.solution, self._score = self._read_solution()
        return found

    def improve(self, random: np.random.Generator, end: int) -> None:
        """Satisfies one soft clause at a time, and keeps a random share of those that hold."""
        weights = self._formula.weights[self._soft].astype(np.float64)
        weight_of = dict(zip(self._selectors.tolist(), weights.tolist(), strict=True))
        while self._lane.effort < end and not (satisfied := self._satisfied()).all():
            # Any beginning of this order is a sample by weight.
            order = np.argsort(random.exponential(size=len(weights)) / weights)
            held = self._selectors[order[satisfied[order]]]
            kept = list(dict.fromkeys(held[: random.integers(len(held) + 1)].tolist()))
            selector = int(self._selectors[order[satisfied[order].argmin()]])
            if self._satisfy(selector, kept, weight_of, random):
                solution, score = self._read_solution()
                if score >= self._score:
                    self.solution, self._score = solution, score

    def _satisfy(
        self,
        selector: int,
        kept: list[int],
        weight_of: dict[int, float],
        random: np.random.Generator,
    ) -> bool:
        """Gives up the cheaper of the selectors that stand in its way, while that may still pay."""
        self._prefer_selectors()
        allowance = 2 * weight_of[selector]
        while (found := self._solve([selector, *kept], MOVE_CONFLICTS)) is False:
            obstacles = [other for other in self._solver.get_core() or () if other != selector]
            if not obstacles:
                break
            cheapest = min(obstacles, key=lambda other: weight_of[other] * random.uniform(1, 2))
            kept.remove(cheapest)
            allowance -= weight_of[cheapest]
            if allowance < 0:
                break
        return bool(found)

    def _solve(self, assumptions: list[int], conflicts: int = 2**30) -> bool | None:
        solver = self._solver
        solver.conf_budget(conflicts)
        solver.prop_budget(CALL_PROPAGATIONS + 2 * self._count)
        with self._lane.out_of_turn():
            # Told to expect one, it leaves Ctrl-C to Python, and releases the GIL.
            found: bool | None = solver.solve_limited(assumptions, expect_interrupt=True)
        before, self._propagations = self._propagations, solver.accum_stats()["propagations"]
        self._lane.perform(_pay, PROPAGATION_TICKS * (self._propagations - before) + self._count)
        return found

    def _read_solution(self) -> tuple[Bytes, int]:
        solution = (np.array(self._solver.get_model()[: self._count]) > 0).astype(np.uint8)
        self._lane.perform(score_whole, solution)
        return solution, self._lane.draft.state.score

    def _prefer_selectors(self) -> None:
        self._solver.set_phases(
            self._as_literals(self.solution).tolist() + self._selectors.tolist()
        )

    def _as_literals(self, solution: Bytes) -> Longs:
        return np.arange(1, self._count + 1) * (2 * solution.astype(np.int64) - 1)

    def _satisfied(self) -> Bytes:
        formula, first = self._formula, self._formula.starts[self._hard]
        holds = self.solution[formula.members[first:]] == (formula.strides[first:] > 0)
        rules = np.logical_or.reduceat(holds, formula.starts[self._hard : -1] - first)
        return rules[self._soft - self._hard]

    def _clauses(self, rules: Longs) -> Iterator[list[int]]:
        starts = self._formula.starts
        for part in np.array_split(rules, len(rules) // 2**13 + 1):
            self._lane.perform(_pay, LOADING_TICKS * len(part))
            for start, end in zip(starts[part].tolist(), starts[part + 1].tolist(), strict=True):
                yield self._literals[start:end].tolist()

    def _add_table(self, rule: int) -> bool:
        formula = self._formula
        places = slice(formula.starts[rule], formula.starts[rule + 1])
        strides, literals = formula.strides[places], self._literals[places]
        self._lane.perform(_pay, LOADING_TICKS * len(strides))
        # From the entry at which no literal is true.
        losses = formula.losses[formula.bases[rule] + strides[strides < 0].sum() :]
        if (np.abs(strides) == 1).all():
            allowed = np.flatnonzero(losses[: len(strides) + 1] == 0).tolist()
            if allowed[-1] - allowed[0] < len(allowed):
                self._solver.add_atmost(literals.tolist(), allowed[-1])
                self._solver.add_atmost((-literals).tolist(), len(literals) - allowed[0])
                return True
        strides, literals = np.abs(strides[strides != 0]), literals[strides != 0]
        if len(strides) > WIDEST_TABLE:
            return False
        truths = np.array(list(itertools.product((0, 1), repeat=len(strides))))
        for clause in ((1 - 2 * truths) * literals)[losses[truths @ strides] > 0].tolist():
            self._solver.add_clause(clause)
        return True


@kernel
def _pay(draft: TermDraft, ticks: int) -> None:
    draft.pay(ticks, 0)
