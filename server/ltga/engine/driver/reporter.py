"""Turns a run's state into updates and, at its end, a result.

A resumed run goes over some ground again. Meanwhile, what it had reached is reported.
"""

import copy
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ltga.core.evaluator import Answer
from ltga.core.log.records import Progress
from ltga.core.result import Result, StopReason
from ltga.core.trials.entry import Entry
from ltga.core.update import Update, thinned
from ltga.engine.accounts.clock import Clock
from ltga.engine.accounts.front import Front
from ltga.engine.accounts.individual import FAILED
from ltga.engine.accounts.ledger import Ledger, Limits, Tally
from ltga.engine.driver.progress import entries_of, individuals_of, tally_of, update_of
from ltga.engine.driver.setup import Setup
from ltga.engine.driver.statistics import diversity, mean_value
from ltga.engine.linkage.tree import Tree
from ltga.engine.search.population import Population

IMPROVEMENT_SECONDS = 0.05  # the longest that news of one is held back
TIMER_SECONDS = 0.5
COST_FACTOR = 100  # A timed update waits this many times as long as the last one took.
MOST_HISTORY = 10_000
SPACING = 1.2  # Improvements that are closer in evaluations than this share an update.
MOST_KEPT, MOST_KEPT_BYTES = 100, 2**23  # solutions
COMPILING = "compiling kernels, on first use only"


class Reporter:
    """`reported` is the last update that the listener has had, with the best solution so far."""

    def __init__(
        self,
        setup: Setup,
        clock: Clock,
        on_update: Callable[[Update], None] | None,
        reported: Update | None,
    ) -> None:
        self.populations: Callable[[], list[Population]] = list  # Updates describe the first.
        self.tree: Callable[[], Tree | None] = lambda: None
        self.front: Callable[[], Front | None] = lambda: None  # with several objectives
        self.notice: Callable[[], str] = str
        self._setup, self._clock, self._on_update = setup, clock, on_update
        self._variables, self._settings = setup.problem.variables, setup.settings
        self._reported = self._sent = reported or Update()
        self._sent_at, self._cost = 0.0, 0.0
        self._sent_tree: Tree | None = None
        self._improvements: list[tuple[Tally, float]] = []
        self._statistics: dict[str, Any] = {}
        self._most_kept = max(min(MOST_KEPT, MOST_KEPT_BYTES // self._variables.width), 8)
        self.follow(Ledger(len(self._variables), Limits(), Tally()), Progress())

    def follow(self, ledger: Ledger, saved: Progress) -> None:
        """From the checkpoint's progress on, or the listener's if that is further."""
        reported, latest = self._reported, saved.latest
        if reported.sequence > latest.sequence and reported.evaluations >= latest.evaluations:
            kept = saved.kept
            if reported.best_solution and reported.best_fitness is not None:
                best = self._variables.solution_of(reported.best_values or reported.best_solution)
                answer = Answer(reported.best_fitness, reported.best_violation)
                kept = [Entry(0, best.tobytes(), answer), *kept]
            saved = Progress(reported, saved.recombinations, saved.improved_at, kept, saved.history)
        self._ledger, self._saved, self._earlier = ledger, saved, tally_of(saved, self._setup)
        self._history = list(saved.history)
        # The solutions that have been the best, the latest first.
        leaders = individuals_of(saved.kept[: self._most_kept], self._setup.sign)
        self._leaders = deque(leaders, maxlen=self._most_kept)
        self._sent = replace(self._sent, sequence=max(self._sent.sequence, latest.sequence))
        if saved.latest.seconds or reported.seconds:
            self._clock.add(saved.latest.seconds - self._clock.seconds)

    @property
    def sequence(self) -> int:
        return self._sent.sequence

    @property
    def is_catching_up(self) -> bool:
        return self._ledger.evaluations < self._saved.latest.evaluations

    @property
    def tally(self) -> Tally:
        now, earlier = self._ledger.tally, self._earlier
        if self._settings.noisy:  # The best fitness is an estimate, which may fall.
            return earlier if self.is_catching_up else now
        if self.is_catching_up:
            now = replace(earlier, best=now.best)
        if earlier.best and earlier.best.fitness > (now.best.fitness if now.best else FAILED):
            return replace(now, best=earlier.best)
        return now

    def note_improvement(self) -> None:
        """It goes out with the next update, but at its own count, or a quick run has no curve."""
        noted, tally = self._improvements, self._ledger.tally
        if self.tally is not tally or not tally.best:  # A resumed run has reported better before.
            return
        if len(noted) > 1 and tally.ticks < SPACING * noted[-2][0].ticks:
            noted.pop()
        noted.append((copy.copy(tally), self._clock.seconds))
        self._leaders.appendleft(tally.best)

    def report_if_due(self) -> None:
        pause = TIMER_SECONDS
        if self._improvements:
            pause = min(max(IMPROVEMENT_SECONDS, COST_FACTOR * self._cost), 1.0)
        if time.perf_counter() - self._sent_at >= pause or self._notice() != self._sent.notice:
            self.report()

    def report_generation(self) -> None:
        if self._ledger.evaluations > self._saved.latest.evaluations:
            self.report()

    def report(self) -> None:
        began, tally = time.perf_counter(), self.tally
        # Neither may call a kernel from within the compiler.
        tree = self._sent_tree if self._clock.loading else self._tree()
        for population in () if self._clock.loading else self.populations()[:1]:
            mean, spread = mean_value(population), diversity(population, self._variables.sizes)
            signed = None if mean is None else mean * self._setup.sign
            self._statistics = {"mean_fitness": signed, "diversity": spread}
        noted, self._improvements = self._improvements, []
        for then, seconds in noted:
            if then.ticks < tally.ticks:
                self._send(then, seconds, None)
        self._send(tally, self._clock.seconds, tree if tree is not self._sent_tree else None)
        self._sent_tree, self._sent_at = tree, time.perf_counter()
        self._cost = self._sent_at - began

    def progress(self) -> Progress:
        tally, sign = self.tally, self._setup.sign
        members = [one for each in self.populations() for one in each.fittest(self._most_kept)]
        others = sorted([*self._leaders, *members], key=lambda one: one.fitness, reverse=True)
        kept = entries_of([tally.best, *others], sign)[: self._most_kept] if tally.best else []
        improved_at = tally.improved_at // len(self._variables)
        return Progress(self._latest(), tally.recombinations, improved_at, kept, self._history)

    def result(self, reason: StopReason, error: str) -> Result:
        tally, tree = self.tally, self._tree()
        latest = self._update_of(tally)
        assert self._settings.seed is not None
        return Result(
            best_fitness=latest.best_fitness,
            best_violation=latest.best_violation,
            **self._solution(tally),
            stop_reason=reason,
            seed=self._settings.seed,
            maximize=self._setup.sign > 0,
            feasible=latest.best_fitness is not None and not latest.best_violation,
            generations=tally.generations,
            evaluations=latest.evaluations,
            partial_evaluations=tally.partial_evaluations,
            failed_evaluations=tally.failed_evaluations,
            local_search_steps=tally.local_search_steps,
            recombinations=tally.recombinations,
            seconds=self._clock.seconds,
            error=error,
            tree=tree.report() if tree else None,
            history=self._history,
        )

    def _send(self, tally: Tally, seconds: float, tree: Tree | None) -> None:
        before = self._sent
        self._sent = update = replace(
            self._update_of(tally),
            sequence=before.sequence + 1,
            seconds=seconds,
            notice=self._notice(),
            **self._statistics,
        )
        self._history.append(update)
        if len(self._history) > MOST_HISTORY:
            self._history = _shortened(self._history)
        if self._on_update:
            has_best = update.best_fitness is not None
            solution = self._solution(tally) if has_best and _best(update) != _best(before) else {}
            if (values := solution.get("best_values")) and len(values) < len(self._variables):
                solution["inactive"] = [
                    name for name in self._variables.names if name not in values
                ]
            merges = tree.report() if tree else None
            self._on_update(replace(update, tree=merges, **solution, **self._for_listener()))

    def _update_of(self, tally: Tally) -> Update:
        return update_of(tally, self._setup)

    def _latest(self) -> Update:
        update = self._update_of(self.tally)
        return replace(update, sequence=self.sequence, seconds=self._clock.seconds)

    def _for_listener(self) -> dict[str, Any]:
        """More of an update, which the history does not keep."""
        return {}

    def _solution(self, tally: Tally) -> dict[str, Any]:
        solution = tally.best.solution.tolist() if tally.best else []
        values = self._variables.values_of(solution) if solution else None
        return {"best_solution": solution[: len(self._variables)], "best_values": values}

    def _tree(self) -> Tree | None:
        return self.tree() if self._settings.report_tree else None

    def _notice(self) -> str:
        return COMPILING if self._clock.compiling else self.notice()


def _best(update: Update) -> tuple[Any, float]:
    return update.best_fitness, update.best_violation


def _shortened(history: list[Update]) -> list[Update]:
    """Improvements go too, if there is little else."""
    bests = [(*_best(update), update.hypervolume) for update in history]
    kept = thinned(history, map(tuple.__ne__, bests, [(), *bests]))
    return kept if len(kept) < 0.9 * len(history) else thinned(history, [False] * len(history))
