"""Turns a run's state into updates and, at its end, a result."""

import copy
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ltga.core.result import Result, StopReason
from ltga.core.update import Update
from ltga.engine.accounts.clock import Clock
from ltga.engine.accounts.individual import FAILED, Individual
from ltga.engine.accounts.ledger import Ledger, Tally
from ltga.engine.driver.setup import Setup
from ltga.engine.driver.statistics import diversity, mean_value
from ltga.engine.linkage.tree import Tree
from ltga.engine.search.population import Population

IMPROVEMENT_SECONDS = 0.05  # the longest that news of one is held back
TIMER_SECONDS = 0.5
COST_FACTOR = 100  # A timed update waits this many times as long as the last one took.
MOST_HISTORY = 10_000
SPACING = 1.2  # Improvements that are closer in evaluations than this share an update.
COMPILING = "compiling kernels, on first use only"


@dataclass
class Reporter:
    setup: Setup
    ledger: Ledger
    clock: Clock
    on_update: Callable[[Update], None] | None
    earlier: Tally  # What a resumed run had reached; nothing less is reported while it catches up.
    earlier_seconds: float
    history: list[Update] = field(default_factory=list)
    population: Callable[[], Population | None] = lambda: None
    tree: Callable[[], Tree | None] = lambda: None
    notice: Callable[[], str] = lambda: ""

    def __post_init__(self) -> None:
        self.variables, self.settings = self.setup.problem.variables, self.setup.settings
        self._sign = self.setup.sign
        self._sequence = 0
        self._sent_at, self._cost = time.perf_counter(), 0.0
        self._sent_best: Individual | None = None
        self._sent_tree: Tree | None = None
        self._sent_notice = ""
        self._improvements: list[tuple[Tally, float]] = []
        self._statistics: dict[str, Any] = {}

    @property
    def is_catching_up(self) -> bool:
        return self.ledger.tally.ticks < self.earlier.ticks

    @property
    def tally(self) -> Tally:
        now, earlier = self.ledger.tally, self.earlier
        if self.is_catching_up and self.settings.noisy:
            return earlier
        if self.is_catching_up:
            now = replace(earlier, best=now.best)
        was_better = earlier.best and earlier.best.fitness > (
            now.best.fitness if now.best else FAILED
        )
        return replace(now, best=earlier.best) if was_better and not self.settings.noisy else now

    @property
    def seconds(self) -> float:
        return max(self.clock.seconds, self.earlier_seconds)

    def note_improvement(self) -> None:
        """It goes out with the next update, but at its own count, or a quick run has no curve."""
        if self.tally is not self.ledger.tally:  # A resumed run has reported better before.
            return
        noted, tally = self._improvements, copy.copy(self.ledger.tally)
        if len(noted) > 1 and tally.ticks < SPACING * noted[-2][0].ticks:
            noted.pop()
        noted.append((tally, self.seconds))

    def report_if_due(self) -> None:
        waited = time.perf_counter() - self._sent_at
        pause = TIMER_SECONDS
        if self.tally.best is not self._sent_best:
            pause = min(max(IMPROVEMENT_SECONDS, COST_FACTOR * self._cost), 1.0)
        if waited >= pause or self._notice() != self._sent_notice or not self._sequence:
            self.report()

    def report_generation(self) -> None:
        if self.ledger.tally.ticks > self.earlier.ticks:
            self.report()

    def report(self) -> None:
        began, tally = time.perf_counter(), self.tally
        # Neither may call a kernel from within the compiler.
        tree = self._sent_tree if self.clock.loading else self._tree()
        if not self.clock.loading and (population := self.population()):
            mean, spread = mean_value(population), diversity(population, self.variables.sizes)
            signed = None if mean is None else mean * self._sign
            self._statistics = {"mean_fitness": signed, "diversity": spread}
        self._sent_notice = self._notice()
        noted, self._improvements = self._improvements, []
        for then, seconds in noted:
            if then.ticks < tally.ticks:
                self._send(then, seconds, None)
        self._send(tally, self.seconds, tree if tree is not self._sent_tree else None)
        self._sent_tree, self._sent_at = tree, time.perf_counter()
        self._cost = self._sent_at - began

    def _send(self, tally: Tally, seconds: float, tree: Tree | None) -> None:
        self._sequence += 1
        update = Update(
            sequence=self._sequence,
            generation=tally.generations,
            notice=self._sent_notice,
            **self._figures(tally, seconds),
            **self._statistics,
        )
        self._remember(update)
        is_new, self._sent_best = tally.best is not self._sent_best, tally.best
        if self.on_update:
            solution = self._solution(tally) if is_new else {}
            if (values := solution.get("best_values")) and len(values) < len(self.variables):
                solution["inactive"] = [name for name in self.variables.names if name not in values]
            self.on_update(replace(update, tree=tree.report() if tree else None, **solution))

    def result(self, reason: StopReason, error: str) -> Result:
        tally, tree = self.tally, self._tree()
        assert self.settings.seed is not None
        return Result(
            stop_reason=reason,
            seed=self.settings.seed,
            maximize=self._sign > 0,
            feasible=tally.best is not None and tally.best.fitness.feasibility == 0,
            generations=tally.generations,
            recombinations=tally.recombinations,
            error=error,
            tree=tree.report() if tree else None,
            history=self.history,
            **self._figures(tally, self.seconds),
            **self._solution(tally),
        )

    def _figures(self, tally: Tally, seconds: float) -> dict[str, Any]:
        return {
            "evaluations": tally.evaluations(len(self.variables)),
            "partial_evaluations": tally.partial_evaluations,
            "failed_evaluations": tally.failed_evaluations,
            "local_search_steps": tally.local_search_steps,
            "seconds": seconds,
            # Adding 0.0 turns -0.0 into 0.0.
            "best_fitness": tally.best.fitness.value * self._sign + 0.0 if tally.best else None,
            "best_violation": -tally.best.fitness.feasibility + 0.0 if tally.best else 0.0,
        }

    def _solution(self, tally: Tally) -> dict[str, Any]:
        solution = tally.best.solution.tolist() if tally.best else []
        values = self.variables.values_of(solution) if solution else None
        return {"best_solution": solution[: len(self.variables)], "best_values": values}

    def _tree(self) -> Tree | None:
        return self.tree() if self.settings.report_tree else None

    def _notice(self) -> str:
        return COMPILING if self.clock.compiling else self.notice()

    def _remember(self, update: Update) -> None:
        """A long run keeps every other update of those that improved nothing, or else of all."""
        history = self.history
        history.append(update)
        if len(history) > MOST_HISTORY:
            thinned = [
                entry
                for place, entry in enumerate(history)
                if place % 2 == 0 or entry.best_fitness != history[place - 1].best_fitness
            ]
            history[:] = thinned if len(thinned) < 0.9 * MOST_HISTORY else history[::2]
