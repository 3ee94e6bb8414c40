"""Runs a search to its end, embedded or in a server's worker."""

import copy
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from os import PathLike

from ltga.core.errors import LtgaError, RunError, SpecError
from ltga.core.evaluator import Evaluator
from ltga.core.problem import Problem
from ltga.core.result import Result, StopReason
from ltga.core.settings import Settings
from ltga.core.text import describe
from ltga.core.update import Update
from ltga.engine.accounts.clock import Clock, Interrupt
from ltga.engine.accounts.ledger import Ledger, Stop
from ltga.engine.algorithms.algorithm import Algorithm
from ltga.engine.driver.assembly import assemble
from ltga.engine.driver.checkpoint import KEPT_SOLUTIONS, Checkpoint, Progress
from ltga.engine.driver.checkpoint_file import CheckpointFile
from ltga.engine.driver.learned import provide_tree, with_model
from ltga.engine.driver.reporter import Reporter
from ltga.engine.driver.resolve import resolve
from ltga.engine.driver.setup import Kind, Setup
from ltga.engine.driver.snapshot import decode
from ltga.engine.driver.starts import evaluate_starts
from ltga.engine.driver.stopping import limits_of
from ltga.engine.fitness.external.noisy import FINAL_SHARE, NoisyOracle, final_evaluations
from ltga.engine.model.learned import LearnedTerms
from ltga.engine.search.search import Search


def run(
    problem: Problem,
    settings: Settings,
    *,
    evaluator: Evaluator | None = None,
    on_update: Callable[[Update], None] | None = None,
    cancelled: Callable[[], bool] | None = None,
    checkpoint: str | PathLike[str] | None = None,
) -> Result:
    """Ctrl-C and `cancelled` end the run with its best so far. A failure raises RunError."""
    if problem.pool is not None and evaluator is None:
        raise SpecError("a remote problem needs a server, or a command that evaluates it")
    if (known := problem.constraints) and known.computed and not known.computed.function:
        raise SpecError("a constraint that names a pool needs a server")
    if settings.evaluation_timeout and evaluator is None:
        raise SpecError("evaluation_timeout needs an executor, a program or remote evaluators")
    with ExitStack() as stack:
        saved = None
        if checkpoint is not None:
            saved = Checkpoint(stack.enter_context(closing(CheckpointFile(checkpoint))))
            settings = saved.complete(settings)
        clock = stack.enter_context(Clock(cancelled))
        setup = resolve(problem, settings, evaluator)
        if saved:
            clock.pause()
            saved.claim(setup, evaluator)
            clock.resume()
        return _Run(setup, evaluator, clock, saved, on_update).finish()


class _Run:
    def __init__(
        self,
        setup: Setup,
        evaluator: Evaluator | None,
        clock: Clock,
        saved: Checkpoint | None,
        on_update: Callable[[Update], None] | None,
    ) -> None:
        self.setup, self.evaluator, self.clock, self.saved = setup, evaluator, clock, saved
        self.variables, self.kind = setup.problem.variables, setup.kind
        self.settings = settings = setup.settings
        self.origin, earlier = (saved.origin, saved.progress) if saved else (Progress(), Progress())
        self.snapshot = saved.load_snapshot() if saved else None
        # A journal is replayed with the clock stopped; the way from a snapshot is searched again.
        clock.add((earlier if self.kind is Kind.EXTERNAL else self.snapshot or self.origin).seconds)
        tally = copy.copy((self.snapshot or self.origin).tally)
        self.ledger = Ledger(len(self.variables), limits_of(setup), tally)
        self.search: Search | None = None
        self.algorithm: Algorithm | None = None
        self.deadline = settings.max_seconds
        if settings.noisy and self.deadline:
            self.deadline *= 1 - FINAL_SHARE
        self.reporter = reporter = Reporter(
            setup, self.ledger, clock, on_update, earlier.tally, earlier.seconds
        )
        reporter.history += earlier.history
        reporter.population = lambda: self.algorithm.members() if self.algorithm else None
        reporter.tree = lambda: self.search.linkage.latest if self.search else None
        if evaluator:
            reporter.notice = evaluator.notice
        generational = setup.algorithm.is_generational
        self.ledger.notify(
            on_generation=reporter.report_generation if generational else clock.poll,
            on_improvement=reporter.note_improvement,
        )
        clock.on_poll = self._poll

    def finish(self) -> Result:
        try:
            reason = self._until_stopped(self._search)
            is_too_late = reason is StopReason.CANCELLED or self.reporter.is_catching_up
            if self.settings.noisy and not is_too_late:
                self._until_stopped(self._measure_winner)
            if self.reporter.tally.best is None and self.ledger.tally.failed_evaluations:
                raise LtgaError(f"every evaluation failed: {self.ledger.error}")
            if self.settings.report_tree and self.search:
                provide_tree(self.search, self._learned())
            self.reporter.report()
            self._save()
        except Exception as error:
            if isinstance(error, SpecError) and not self.ledger.tally.ticks:
                raise
            message = str(error) if isinstance(error, LtgaError) else describe(error)
            self._save_after_failure()
            raise RunError(message, self._result(StopReason.FAILED, message)) from error
        return self._result(reason, self.ledger.error)

    def _until_stopped(self, work: Callable[[], None]) -> StopReason:
        try:
            work()
        except Stop:
            pass
        except Interrupt as interrupt:
            if interrupt.__cause__:
                raise interrupt.__cause__ from None
            self.ledger.stop(interrupt.reason)
        except KeyboardInterrupt:
            self.ledger.stop(StopReason.CANCELLED)
        finally:
            self.clock.on_poll = None
            if self.search:
                self.search.salvage()
        return self.ledger.stop_reason or StopReason.MAX_EVALUATIONS

    def _search(self) -> None:
        journal = self.saved.file if self.saved else None
        self.search = search = assemble(
            self.setup, self.ledger, self.clock, self.evaluator, journal
        )
        epoch = self.snapshot.epoch if self.snapshot else 0
        search.reseed(epoch)
        if self.snapshot:
            self.algorithm = decode(self.snapshot.algorithm, self.setup.algorithm)
        else:
            starts = evaluate_starts(search, self.variables, self.origin.solutions)
            self.algorithm = self.setup.algorithm.begin(search, starts)
        while True:
            self.ledger.check_limits()
            self.algorithm.advance(search)
            self.ledger.check()
            epoch += 1
            search.reseed(epoch)
            # Near the budget's end, lanes take other turns than they would in a longer run.
            can_resume = self.kind is not Kind.EXTERNAL and not self.ledger.has_run_short
            if self.saved and can_resume and self.saved.snapshot_pacer.is_due:
                self.saved.save_snapshot(
                    epoch, self.ledger.tally, self.clock.seconds, self.algorithm
                )

    def _measure_winner(self) -> None:
        if self.search and isinstance(self.search.oracle, NoisyOracle):
            self.deadline = self.settings.max_seconds
            self.clock.on_poll = self._poll
            spent = self.settings.max_evaluations or max(self.ledger.evaluations, 100)
            self.search.oracle.measure_winner(final_evaluations(spent))

    def _poll(self) -> None:
        # Time ends a compiled search only once it has a solution. An evaluator may never answer.
        can_stop = self.reporter.tally.best or self.kind is Kind.EXTERNAL
        if self.deadline is not None and self.clock.seconds >= self.deadline and can_stop:
            raise Interrupt(StopReason.MAX_SECONDS)
        self.reporter.report_if_due()
        if self.saved and self.saved.progress_pacer.is_due:
            self._save()

    def _save(self) -> None:
        if not self.saved:
            return
        tally, population = self.reporter.tally, self.reporter.population()
        members = population.fittest(KEPT_SOLUTIONS) if population else []
        solutions = [tally.best, *members] if tally.best else []
        self.saved.save_progress(
            Progress(tally, self.reporter.seconds, solutions, self.reporter.history)
        )

    def _save_after_failure(self) -> None:
        with suppress(LtgaError):  # The failure may be that nothing can be written.
            if self.saved and self.reporter.tally.best is None:
                self.saved.forget()  # or the mended function would be given the same failures
            else:
                self._save()

    def _result(self, reason: StopReason, error: str) -> Result:
        result = self.reporter.result(reason, error)
        if self.settings.report_model and (learned := self._learned()):
            return with_model(result, learned, self.variables)
        return result

    def _learned(self) -> LearnedTerms | None:
        return self.algorithm.learned_terms(self.search) if self.algorithm and self.search else None
