"""A study's search: a run that stands still between one call and the next.

It has a thread of its own, since lanes belong to the thread that began them and callers may not.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from itertools import islice
from queue import SimpleQueue
from typing import Any, TypeVar

import numpy as np

from ltga.core.limits import MAX_PARALLELISM
from ltga.core.log.calls import Restate
from ltga.core.log.findings import Findings
from ltga.core.log.log import Log
from ltga.core.result import Result, StopReason
from ltga.core.trials.entry import Entry
from ltga.core.trials.sequence import best_distinct
from ltga.core.update import Update
from ltga.engine.accounts.clock import Clock
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import FAILED, Individual
from ltga.engine.accounts.ledger import UNLIMITED, Ledger, Stop, Tally
from ltga.engine.accounts.on_demand import OnDemandTurns
from ltga.engine.driver.assembly import assemble
from ltga.engine.driver.checkpoint import Pacer, Snapshot
from ltga.engine.driver.front_reporter import reporter_for
from ltga.engine.driver.learned import provide_tree
from ltga.engine.driver.resuming import BEST_STARTS
from ltga.engine.driver.run import Driver
from ltga.engine.driver.setup import Setup
from ltga.engine.fitness.candidates import all_candidates
from ltga.engine.fitness.external.cache import CAPACITY
from ltga.engine.fitness.external.told import ToldWindow
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.search.search import Search

Returned = TypeVar("Returned")

SPARE_LANES = 4  # They are tried when all the others wait, as for a candidate that is pending.
RANDOM_DRAWS = 64


class _Closed(BaseException):
    pass


class StudyRun(Driver):
    """Its public methods may be called from any thread, one at a time."""

    def __init__(
        self,
        setup: Setup,
        origin: Restate,
        on_update: Callable[[Update], None] | None,
        reported: Update | None,
    ) -> None:
        clock = Clock()
        super().__init__(setup, None, clock, reporter_for(setup, clock, on_update, reported))
        limits = replace(self.ledger.limits, patience=None, gives_up=False)
        self.ledger = Ledger(len(self.variables), limits, Tally())
        self.findings_pacer = Pacer(0.0)  # A process may live for a single call.
        self._origin, self._turns = origin, OnDemandTurns(self._between_turns)
        self._requests: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self._plate: Future[dict[int, bytes]] | None = None  # the ask that is being filled
        self._wanted = self._lanes_to_try = self._idle_turns = self._filled = 0
        self._reason: StopReason | None = None  # once the search is over
        self._ended: Future[Any] = Future()
        self._thread = threading.Thread(
            target=copy_context().run, args=(self._live,), name="ltga-study", daemon=True
        )
        self._thread.start()

    def ask(self, count: int) -> dict[int, bytes]:
        """Candidates by id. Fewer, once the search has stopped or all others are pending."""
        return self._wait_for(self._call(partial(self._open_plate, count)))

    def tell(self, entries: Iterable[Entry]) -> None:
        self._call(partial(self._tell, entries))

    def report(self) -> None:
        self._call(self.reporter.report)

    def result(self, reason: StopReason, told: Iterable[Entry]) -> Result:
        return self._call(partial(self._result_so_far, reason, told))

    def kept(self) -> list[Entry]:
        return self._call(lambda: self.reporter.progress().kept)

    def findings(self) -> Findings:
        return self._call(lambda: self._findings(self._reason or self.ledger.stop_reason))

    def stop_reason(self) -> StopReason | None:
        return self._call(lambda: self._reason or self.ledger.stop_reason)

    def close(self) -> None:
        def leave() -> None:
            raise _Closed

        self._requests.put((leave, Future()))

    def _call(self, work: Callable[[], Returned]) -> Returned:
        reply: Future[Returned] = Future()
        self._requests.put((work, reply))
        return self._wait_for(reply)

    def _wait_for(self, reply: Future[Returned]) -> Returned:
        wait([reply, self._ended], return_when=FIRST_COMPLETED)
        if not reply.done() and (error := self._ended.exception()):
            raise error
        return reply.result()

    def _live(self) -> None:
        try:
            with self.clock:
                search = partial(self._search_from, self._first_snapshot(), None)
                reason = self._until_stopped(search)
                if self.settings.noisy:
                    self._until_stopped(self._measure_winner)
                self._reason = reason
                while True:
                    self._close_plate()
                    self._serve()
        except BaseException as error:
            self._ended.set_exception(error)

    def _first_snapshot(self) -> Snapshot:
        told = self._origin.told
        self.log.extend(told, self.variables.width)
        best = best_distinct(lambda: told, BEST_STARTS, self.setup.sign > 0)
        failures = sum(entry.answer.has_failed for entry in told)
        tally = Tally(len(told) * len(self.variables), failed_evaluations=failures)
        starts = [np.frombuffer(entry.candidate, np.uint8) for entry in best]
        return Snapshot(tally, self._origin.next_id, starts)

    def _assemble(self, first_id: int) -> Search:
        def open_window(context: Context) -> ToldWindow:
            self._window = ToldWindow(context, self.log, first_id, self._origin.pending)
            return self._window

        search = assemble(self.setup, self.ledger, self.clock, open_window, turns=self._turns)
        search.epoch_ticks = UNLIMITED  # The end of an epoch would wait for every trial.
        return search

    def _between_turns(self) -> None:
        """Serves calls until a plate is asked for, and sees to it that something can fill it."""
        while True:
            if len(self._window.fresh) == self._wanted:
                self._close_plate()
                self._serve()
            # A turn in which a lane asks or ends is progress.
            filled = len(self._window.fresh) + self._turns.ended
            self._idle_turns = 0 if filled != self._filled else self._idle_turns + 1
            self._filled = filled
            is_stuck = self._idle_turns > 2 * self._turns.lanes
            if self.ledger.stop_reason:
                return
            if is_stuck and not self._lanes_to_try:
                self._ask_at_random()
                continue
            while self._lanes_to_try and (is_stuck or self._turns.lanes < self._turns.most_lanes):
                self._turns.add_lane()
                self._lanes_to_try -= 1
                self._idle_turns, is_stuck = 0, False
            return

    def _serve(self) -> None:
        self.clock.pause()
        try:
            while not self._plate:
                work, reply = self._requests.get()
                reply.set_result(work())
        finally:
            self.clock.resume()

    def _open_plate(self, count: int) -> Future[dict[int, bytes]]:
        self._plate, self._wanted, self._filled, self._idle_turns = Future(), count, 0, 0
        self._turns.most_lanes = min(self._window.waiting_lanes + count, MAX_PARALLELISM)
        missing = max(int(self._turns.most_lanes) - self._turns.lanes, 0)
        self._lanes_to_try = missing + SPARE_LANES * (
            self._turns.lanes < 2 * self._turns.most_lanes
        )
        return self._plate

    def _close_plate(self) -> None:
        plate, fresh = self._plate, self._window.fresh
        self._plate, self._window.fresh, self._wanted = None, {}, 0
        if plate:
            plate.set_result(fresh)

    def _ask_at_random(self) -> None:
        """The search has nothing to ask until it is told more."""
        solutions = (solution for solution in self._random_solutions() if self._is_new(solution))
        with suppress(Stop):
            for solution in islice(solutions, self._wanted - len(self._window.fresh)):
                self._window.ask_without_lane(solution)
        self._wanted = len(self._window.fresh)

    def _random_solutions(self) -> Iterator[Bytes]:
        assert self.search
        for _ in range(RANDOM_DRAWS * self._wanted):
            yield self.variables.canonical(self.search.random_solution())
        if (rest := all_candidates(self.search.context, CAPACITY)) is not None:
            yield from rest

    def _is_new(self, solution: Bytes) -> bool:
        return self.settings.noisy or solution.tobytes() not in self._window.known

    def _tell(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            fitness, best = self._window.tell(entry), self.ledger.tally.best
            # With noise, the best draw stands in until a lane has confirmed a leader.
            if self.ledger.best_fitness is FAILED and fitness > (best.fitness if best else FAILED):
                row = np.frombuffer(entry.candidate, np.uint8)
                self.ledger.restate_best(Individual(row, fitness))

    def _result_so_far(self, reason: StopReason, told: Iterable[Entry]) -> Result:
        self.log = Log()
        self.log.extend(told, self.variables.width)
        if self.settings.report_tree and self.search:
            provide_tree(self.search, self._learned())
        result = self._result(reason, self.ledger.error)
        return replace(result, history=list(result.history)).with_trials(result.trials)
