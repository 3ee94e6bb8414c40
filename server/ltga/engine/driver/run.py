"""Runs a search to its end, embedded or in a server's worker."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike

import numpy as np

from ltga.core.errors import LtgaError, SpecError
from ltga.core.evaluator import Answer, Evaluator
from ltga.core.log.file import CheckpointFile
from ltga.core.log.findings import LIMITS, MOST_VARIABLES, Findings
from ltga.core.log.log import Log
from ltga.core.log.records import Progress
from ltga.core.objectives import PAIR_ADVICE
from ltga.core.problem import Problem
from ltga.core.result import Result, RunError, StopReason
from ltga.core.settings import Settings
from ltga.core.text import describe as describe_error
from ltga.core.trials.sequence import Trials, describe
from ltga.core.update import Update
from ltga.engine.accounts.clock import Clock, Interrupt
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.front import Front
from ltga.engine.accounts.ledger import Ledger, Stop, Tally
from ltga.engine.algorithms.algorithm import Algorithm
from ltga.engine.driver.assembly import assemble, source_of
from ltga.engine.driver.checkpoint import SAVE_SECONDS, Checkpoint, Pacer, Snapshot
from ltga.engine.driver.front_reporter import reporter_for
from ltga.engine.driver.learned import best_tree, groups_of, provide_tree, with_model
from ltga.engine.driver.reporter import Reporter
from ltga.engine.driver.resolve import resolve
from ltga.engine.driver.resuming import Resumption
from ltga.engine.driver.setup import Kind, Setup
from ltga.engine.driver.snapshot import decode
from ltga.engine.driver.starts import evaluate_starts, recall
from ltga.engine.driver.stopping import limits_of
from ltga.engine.fitness.compiled import Memo
from ltga.engine.fitness.external.front_oracle import FrontOracle, NoisyFrontOracle
from ltga.engine.fitness.external.noisy import FINAL_SHARE, NoisyOracle, final_evaluations
from ltga.engine.fitness.external.ordered import OrderedWindow
from ltga.engine.fitness.external.outage import OutageError
from ltga.engine.fitness.external.source import Source
from ltga.engine.fitness.terms.objective import Objective
from ltga.engine.model.importance import importance
from ltga.engine.model.learned import LearnedTerms
from ltga.engine.search.search import Search

CHANGED = "the objective has changed, so the run begins again, with the old best solutions as hints"


def run(
    problem: Problem,
    settings: Settings,
    *,
    evaluator: Evaluator | None = None,
    on_update: Callable[[Update], None] | None = None,
    cancelled: Callable[[], bool] | None = None,
    checkpoint: str | PathLike[str] | CheckpointFile | None = None,
    reported: Update | None = None,
) -> Result:
    """Ctrl-C and `cancelled` end the run with its best so far. A failure raises RunError.

    `reported` is the last update that `on_update` had of this run, with the best solution so far.
    Updates are numbered on from it, and never fall behind it.
    """
    if problem.pool is not None and evaluator is None:
        raise SpecError("a remote problem needs a server, or a command that evaluates it")
    if (known := problem.constraints) and known.computed and not known.computed.function:
        raise SpecError("a constraint that names a pool needs a server")
    if settings.evaluation_timeout and evaluator is None:
        raise SpecError("evaluation_timeout needs an executor, a program or remote evaluators")
    with ExitStack() as stack:
        if isinstance(checkpoint, str | PathLike):
            checkpoint = stack.enter_context(CheckpointFile(checkpoint))
        saved = Checkpoint(checkpoint) if checkpoint else None
        clock = stack.enter_context(Clock(cancelled))
        setup = resolve(problem, saved.complete(settings) if saved else settings, evaluator)
        reporter = reporter_for(setup, clock, on_update, reported)
        if reported and saved:  # Its listener has had this already, so it need not be confirmed.
            reporter.follow(
                Ledger(len(problem.variables), limits_of(setup), Tally()), saved.progress
            )
        return Driver(setup, evaluator, clock, reporter).finish(saved)


class Driver:
    def __init__(
        self, setup: Setup, evaluator: Evaluator | None, clock: Clock, reporter: Reporter
    ) -> None:
        self.setup, self.evaluator, self.clock, self.reporter = setup, evaluator, clock, reporter
        self.variables, self.settings = setup.problem.variables, setup.settings
        self.ledger = Ledger(len(self.variables), limits_of(setup), Tally())
        self.saved: Checkpoint | None = None  # once it is known to be of this objective
        self.log = Log()
        self.memo: Memo | None = None
        self.search: Search | None = None
        self.algorithm: Algorithm | None = None
        self.deadline = self.settings.max_seconds
        if self.settings.noisy and self.deadline:
            self.deadline *= 1 - FINAL_SHARE
        self.notice = ""
        self.findings_pacer = Pacer(SAVE_SECONDS)
        reporter.populations = lambda: self.algorithm.populations() if self.algorithm else []
        reporter.tree = lambda: self.search.linkage.latest if self.search else None
        reporter.front = self._front
        reporter.notice = lambda: (evaluator.notice() if evaluator else "") or self.notice

    def finish(self, saved: Checkpoint | None) -> Result:
        try:
            reason = self._until_stopped(partial(self._search, saved))
            is_too_late = reason is StopReason.CANCELLED or self.reporter.is_catching_up
            if self.settings.noisy and not is_too_late:
                self._until_stopped(self._measure_winner)
            if self.reporter.tally.best is None and self.ledger.tally.failed_evaluations:
                raise LtgaError(f"every evaluation failed: {self.ledger.error}")
            if self.settings.report_tree and self.search:
                provide_tree(self.search, self._learned())
            self._sift_front()
            self.reporter.report()
            self._save()
            self._note(reason)
        except Exception as error:
            if isinstance(error, SpecError) and not self.ledger.tally.ticks:
                raise
            message = str(error) if isinstance(error, LtgaError) else describe_error(error)
            with suppress(LtgaError):  # The failure may be that nothing can be written.
                self._save()
                self._note(StopReason.FAILED, message)
            result = self._result(StopReason.FAILED, message)
            if self.saved and isinstance(error, OutageError):
                self.saved.forget_errors(error.first_id)
            raise RunError(message, result) from error
        return self._result(reason, self.ledger.error)

    def _until_stopped(self, work: Callable[[], None]) -> StopReason:
        self.clock.on_poll = self._poll
        try:
            work()
        except Stop:
            pass
        except Interrupt as interrupt:
            if interrupt.__cause__:
                raise interrupt.__cause__ from None
            self.ledger.interrupt(interrupt.reason)
        except KeyboardInterrupt:
            self.ledger.interrupt(StopReason.CANCELLED)
        finally:
            self.clock.on_poll = None
            if self.search:
                self.search.salvage()
        return self.ledger.stop_reason or StopReason.MAX_EVALUATIONS

    def _search(self, saved: Checkpoint | None) -> None:
        self._search_from(self._take_up(saved) if saved else Snapshot(), saved)

    def _search_from(self, snapshot: Snapshot, saved: Checkpoint | None) -> None:
        self.ledger = ledger = Ledger(len(self.variables), self.ledger.limits, snapshot.tally)
        self.reporter.follow(ledger, saved.progress if saved else Progress())
        self.saved, is_generational = saved, self.setup.algorithm.is_generational
        self._note()
        ledger.notify(
            on_generation=self.reporter.report_generation if is_generational else self.clock.poll,
            on_improvement=self.reporter.note_improvement,
        )
        self.search = search = self._assemble(snapshot.next_id)
        search.reseed(epoch := snapshot.epoch)
        known, unknown = recall(search)
        if snapshot.algorithm:
            self.algorithm = decode(snapshot.algorithm, self.setup.algorithm)
        else:
            starts = evaluate_starts(search, known, unknown + snapshot.starts)
            self.algorithm = self.setup.algorithm.begin(search, starts)
        while True:
            ledger.check_limits()
            self.algorithm.advance(search)
            ledger.check()
            search.reseed(epoch := epoch + 1)
            if saved:
                saved.offer_snapshot(search, epoch, self.algorithm)

    def _assemble(self, first_id: int) -> Search:
        def window(context: Context) -> OrderedWindow:  # Only a function has a source.
            return OrderedWindow(context, source=self._source, log=self.log, first_id=first_id)

        return assemble(self.setup, self.ledger, self.clock, window, self.memo)

    def _take_up(self, saved: Checkpoint) -> Snapshot:
        if not Resumption(saved, self.setup, self._check).settle(lambda: self.reporter.sequence):
            self.notice = CHANGED
            logging.getLogger("ltga.engine").warning("%s: %s", saved.file.path, CHANGED)
        self.log, self.memo = saved.log, saved.memo
        return saved.load_snapshot()

    def _check(self, candidates: Sequence[bytes]) -> list[Answer]:
        """Fresh answers, which are not counted."""
        if (terms := self.setup.problem.terms) is None or self.settings.objectives:
            return self._source.check(candidates)
        objective = Objective(terms, self.variables.sizes, sign=1.0)
        fitness = (objective.fitness(np.frombuffer(bytearray(one), np.uint8)) for one in candidates)
        return [Answer(each.value, -each.feasibility) for each in fitness]

    @cached_property
    def _source(self) -> Source:
        return source_of(self.setup, self.clock, self.evaluator)

    def _measure_winner(self) -> None:
        if self.search and isinstance(self.search.oracle, NoisyOracle | NoisyFrontOracle):
            self.deadline = self.settings.max_seconds
            spent = self.settings.max_evaluations or max(self.ledger.evaluations, 100)
            self.search.oracle.measure_winner(final_evaluations(spent))

    def _poll(self) -> None:
        # Time ends a compiled search only once it has a solution. An evaluator may never answer.
        can_stop = self.reporter.tally.best or (self.search and self.setup.kind is Kind.EXTERNAL)
        if self.deadline is not None and self.clock.seconds >= self.deadline and can_stop:
            raise Interrupt(StopReason.MAX_SECONDS)
        self.reporter.report_if_due()
        if self.saved and self.saved.is_due:
            self._save()
        # No kernel may be called from within the compiler, and other threads may change a model.
        is_safe = not self.clock.loading and self.settings.threads == 1
        if self.saved and is_safe and self.findings_pacer.is_due:
            self._note()

    def _note(self, reason: StopReason | None = None, error: str = "") -> None:
        if self.saved:
            self._findings(reason, error).write(self.saved.file)

    def _findings(self, reason: StopReason | None, error: str = "") -> Findings:
        limits = {name: at for name in LIMITS if (at := getattr(self.settings, name)) is not None}
        plain_error = error.encode(errors="backslashreplace").decode()
        findings = Findings(limits, stop_reason=reason, error=plain_error)
        with self.findings_pacer.timing():
            if self.search and len(self.variables) <= MOST_VARIABLES and not error:
                learned = self._learned()
                tree = best_tree(self.search, learned) if learned else self.search.linkage.latest
                findings.tree = tree.report() if tree else []
                findings.interactions = groups_of(learned) if learned else []
        return findings

    def _save(self) -> None:
        if self.saved:
            self.saved.save(self.reporter.progress)

    def _result(self, reason: StopReason, error: str) -> Result:
        self._sift_front()
        result = self.reporter.result(reason, error)
        may_be_pairs = self.setup.problem.terms is None and not self.settings.objectives
        if may_be_pairs and result.best_violation:
            result = replace(result, notice=PAIR_ADVICE)
        if self.settings.report_model and (learned := self._learned()):
            result = with_model(result, learned, self.variables)
        if self.search and self.search.oracle:
            shares = importance(self.variables, self.search.oracle.seen.since(0))
            result = replace(result, importance=shares)
        contents = self.log.finish(), self.reporter.progress().kept
        return result.with_trials(
            Trials(contents, partial(describe, self.variables), result.maximize, result.objectives)
        )

    def _front(self) -> Front | None:
        oracle = self.search.oracle if self.search else None
        return oracle.front if isinstance(oracle, FrontOracle) else None

    def _sift_front(self) -> None:
        if (front := self._front()) and not self.settings.noisy:
            front.sift(self.log.blocks)

    def _learned(self) -> LearnedTerms | None:
        return self.algorithm.learned_terms(self.search) if self.algorithm and self.search else None
