"""The reporter of a run with several objectives, whose updates and result describe its front."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ltga.core.front_changes import FrontChanges
from ltga.core.log.records import Progress
from ltga.core.result import Result, StopReason
from ltga.core.trials.front import measures
from ltga.core.update import Update
from ltga.engine.accounts.clock import Clock
from ltga.engine.accounts.ledger import Ledger, Tally
from ltga.engine.driver.progress import individuals_of
from ltga.engine.driver.reporter import IMPROVEMENT_SECONDS, SPACING, TIMER_SECONDS, Reporter
from ltga.engine.driver.setup import Setup

COST_FACTOR = 20  # The hypervolume of many points takes long, and an update waits so much longer.
QUICK_SECONDS = 0.005


def reporter_for(
    setup: Setup, clock: Clock, on_update: Callable[[Update], None] | None, reported: Update | None
) -> Reporter:
    kind = FrontReporter if setup.settings.objectives else Reporter
    return kind(setup, clock, on_update, reported)


class FrontReporter(Reporter):
    def follow(self, ledger: Ledger, saved: Progress) -> None:
        """A listener's last update does not hold the front, so only the checkpoint's is shown."""
        self._reported = replace(self._reported, best_solution=None)
        super().follow(ledger, saved)
        self._changes, self._measured_at = FrontChanges(), -1
        self._kept = saved.kept
        self._measures = measures(saved.kept, self._settings.objectives, self._settings.reference)
        if saved.latest.reference and not self._settings.reference:
            stated = dict(zip(self._settings.objectives, saved.latest.reference, strict=True))
            self._measures = measures(saved.kept, self._settings.objectives, stated)

    def note_improvement(self) -> None:
        """A quick run has updates by its count, or it would have no curve."""
        is_spaced = self._ledger.evaluations >= SPACING * self._sent.evaluations
        if is_spaced and self._has_news() and self._cost < QUICK_SECONDS:
            self.report()

    def report_if_due(self) -> None:
        pause = TIMER_SECONDS
        if self._has_news():
            pause = max(IMPROVEMENT_SECONDS, COST_FACTOR * self._cost)
        if time.perf_counter() - self._sent_at >= pause or self._notice() != self._sent.notice:
            self.report()

    def report(self) -> None:
        began = time.perf_counter()
        self._measure()
        tree = self._sent_tree if self._clock.loading else self._tree()
        self._send(self.tally, self._clock.seconds, tree if tree is not self._sent_tree else None)
        self._sent_tree, self._sent_at = tree, time.perf_counter()
        self._cost = self._sent_at - began

    def progress(self) -> Progress:
        self._measure()
        tally = self.tally
        improved_at = tally.improved_at // len(self._variables)
        return Progress(
            self._latest(), tally.recombinations, improved_at, self._kept, self._history
        )

    def result(self, reason: StopReason, error: str) -> Result:
        self._measure()
        result = super().result(reason, error)
        return replace(result, objectives=self._settings.objectives, **self._measures)

    def _has_news(self) -> bool:
        front = self.front()
        return front is not None and front.changes != self._measured_at and not self.is_catching_up

    def _measure(self) -> None:
        if self._has_news() and (front := self.front()):
            objectives, reference = self._settings.objectives, self._settings.reference
            self._kept, self._measured_at = front.report(), front.changes
            self._measures = measures(
                self._kept, objectives, reference, front.worst * objectives.signs
            )

    def _update_of(self, tally: Tally) -> Update:
        update = replace(super()._update_of(tally), **self._measures)
        if not self._kept:
            return replace(update, best_fitness=None, best_violation=0.0)
        best = self._kept[0].answer
        return replace(update, best_fitness=best.fitness, best_violation=max(0.0, best.violation))

    def _solution(self, tally: Tally) -> dict[str, Any]:
        best = next(individuals_of(self._kept, self._setup.sign), None)
        return super()._solution(replace(tally, best=best))

    def _for_listener(self) -> dict[str, Any]:
        return {"front": self._changes.to(self._kept)}
