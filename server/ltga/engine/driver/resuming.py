"""Decides how a run takes up its checkpoint.

With nothing changed, the search goes on where it was. After an upgrade, or with other variables
or lanes, a new search begins with all the evaluations. If the objective has changed, the run
begins again, and only tries the old best solutions first.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, count, islice, takewhile

import numpy as np

from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer
from ltga.core.log.calls import end_study
from ltga.core.log.carrying import Carrier, Filling
from ltga.core.log.records import Edition, Progress
from ltga.core.trials.entry import Entry
from ltga.core.trials.sequence import best_distinct
from ltga.core.update import Update
from ltga.engine.driver.checkpoint import Checkpoint, Snapshot
from ltga.engine.driver.confirm import Ask, agree, still_hold
from ltga.engine.driver.identity import BY_POSITION, fingerprint_of, identity_of
from ltga.engine.driver.progress import tally_of
from ltga.engine.driver.setup import Kind, Setup

BEST_STARTS = 8
LAST_ENTRIES = 100  # among which the last witness is sought
KEPT_STARTS = 33  # The best of a log are much alike, and those of a population are not.


class Resumption:
    def __init__(self, saved: Checkpoint, setup: Setup, ask: Ask) -> None:
        self._saved, self._setup, self._evaluate = saved, setup, ask
        self._problem, self._settings = setup.problem, setup.settings
        self._maximize, self._fingerprint = setup.sign > 0, fingerprint_of(setup)
        self._asked: dict[bytes, Answer] = {}

    def settle(self, sequence: Callable[[], int]) -> bool:
        """Leaves the checkpoint ready for its search. Whether the objective is still the same.

        If it is not, updates up to that `sequence` number are void.
        """
        saved, has_terms = self._saved, self._problem.terms is not None
        carrier = self._carrier() if saved.editions else None
        end_study(saved.file)
        if not carrier:
            self._begin_again([], sequence=0)
            return True
        is_replayable = saved.file.read("fingerprint") == self._fingerprint
        is_replayable &= all(
            next(carrier.allowed([best]), None) for best in saved.progress.kept[:1]
        )
        leaders = self._leaders(carrier, since_snapshot=is_replayable)
        if not (witnesses := self._witnesses(carrier, leaders)):
            self._begin_again([], sequence=0)
            return True
        versions = {self._settings.objective_version, saved.editions[-1].version}
        is_same = len(versions) == 1 or None in versions
        is_vouched_for = None not in versions and len(carrier.fillings) == 1
        if is_same and not (is_vouched_for or (has_terms and is_replayable)):
            is_same = self._confirm(carrier, witnesses)
        if not is_same:
            if has_terms:
                raise self._refusal("problem")
            hints = self._leaders(carrier) if is_replayable else leaders
            self._begin_again(list(carrier.carry(hints)), sequence())
            return False
        if not is_replayable:
            self._carry_on(carrier, list(carrier.carry(leaders)))
        saved.name_version(self._settings.objective_version)
        return True

    def _carrier(self) -> Carrier:
        """Refuses the checkpoint of another run."""
        saved, variables = self._saved, self._problem.variables
        edition, now = saved.editions[-1], Edition.of(variables, self._settings)
        if list(edition.objectives.items()) != list(now.objectives.items()):
            raise self._refusal("set of objectives")
        is_same = edition.variables in ("", now.variables)
        carrier = Carrier(None if is_same else edition.parsed_variables(), self._problem)
        rows = [np.frombuffer(entry.candidate, np.uint8) for entry in saved.progress.kept]
        if not edition.variables:  # Only the solutions say what the variables were.
            fits = all(
                len(row) == variables.width and (row < variables.sizes).all() for row in rows
            )
        else:
            fits = is_same or (carrier.is_possible and self._problem.terms is None)
        if not fits:
            raise self._refusal("problem")
        identity = identity_of(self._problem, self._settings)
        free = ("parallelism",) if is_same else ("parallelism", "perturbation", *BY_POSITION)
        for name, stored in saved.identity.items():
            if name not in free and identity.get(name, stored) != stored:
                raise self._refusal(name)
        if edition.maximize != now.maximize:  # A study's checkpoint has no identity.
            raise self._refusal("direction")
        return carrier

    def _entries(self, first_id: int = 0) -> Iterable[Entry]:
        """The objective's own answers."""
        if len(self._saved.log):
            return self._saved.log.entries(first_id)
        return self._kept()

    def _kept(self) -> list[Entry]:
        """Without the warm starts whose fitness is only the user's word."""
        solution_of, starts = self._problem.variables.solution_of, self._settings.warm_start
        stated = {solution_of(one.solution).tobytes() for one in starts if one.fitness is not None}
        return [entry for entry in self._saved.progress.kept if entry.candidate not in stated]

    def _leaders(self, carrier: Carrier, since_snapshot: bool = False) -> list[Entry]:
        """The best that are still allowed. The best from before a snapshot is the first kept."""
        first_id = self._saved.load_snapshot().next_id if since_snapshot else 0
        earlier = self._kept()[:1] if first_id else []
        return best_distinct(
            lambda: carrier.allowed(chain(earlier, self._entries(first_id))),
            BEST_STARTS,
            self._settings.objectives or self._maximize,
        )

    def _witnesses(self, carrier: Carrier, leaders: list[Entry]) -> list[Entry]:
        """The best, which may be reported, and the first and last, which are least like it."""
        if self._problem.other_terms:  # Their log is kept, and all of it is quickly checked.
            return list(carrier.allowed(self._entries()))
        ends = self._entries(), reversed([*self._entries(self._saved.log.next_id - LAST_ENTRIES)])
        answered = ((entry for entry in end if not entry.answer.error) for end in ends)
        others = (entry for end in answered for entry in islice(carrier.allowed(end), 1))
        return list({entry.candidate: entry for entry in chain(leaders[:1], others)}.values())

    def _confirm(self, carrier: Carrier, witnesses: list[Entry]) -> bool:
        if len(carrier.fillings) > 1:
            carrier.filling = self._find_filling(carrier, witnesses[0])
        if not still_hold(list(carrier.carry(witnesses)), self._ask):
            return False
        if carrier.is_unchanged:
            self._retry_last_errors()
        return True

    def _find_filling(self, carrier: Carrier, best: Entry) -> Filling:
        """The values of the added variables with which the best has its old fitness, or nearest."""
        nearest, least = carrier.filling, np.inf
        for filling in carrier.fillings:
            carrier.filling = filling
            for answer in self._ask([entry.candidate for entry in carrier.carry([best])]):
                if agree(answer, best.answer):
                    return filling
                if (distance := abs(answer.value - best.answer.value)) < least:
                    nearest, least = filling, distance
        return nearest

    def _retry_last_errors(self) -> None:
        """A run may have ended in an outage, before it could tell. Then one of them works now."""
        errors = list(takewhile(lambda entry: entry.answer.error, reversed(self._saved.log.recent)))
        if len(errors) > 1 and not self._evaluate([errors[0].candidate])[0].error:
            self._saved.forget_errors(errors[-1].id)

    def _carry_on(self, carrier: Carrier, best: list[Entry]) -> None:
        saved, progress = self._saved, self._saved.progress
        kept = list(carrier.carry(progress.kept))
        progress.kept = kept[:1] if self._settings.noisy and kept else best
        is_whole = len(saved.log) and carrier.is_unchanged and not self._problem.constraints
        with saved.file.transaction():
            if not self._is_external:
                saved.begin_edition(self._setup, ())
            elif not is_whole:
                saved.begin_edition(self._setup, carrier.carry(self._entries()))
            self._begin_search(progress, [*best, *kept[:KEPT_STARTS]])

    def _begin_again(self, hints: list[Entry], sequence: int) -> None:
        with self._saved.file.transaction():
            self._saved.begin_edition(self._setup, ())
            self._begin_search(Progress(Update(sequence=sequence)), hints)

    def _begin_search(self, progress: Progress, starts: list[Entry]) -> None:
        log = self._saved.log
        if self._asked and self._is_external:  # They were paid for, unless they were known.
            for block in log.blocks():
                for known in self._asked.keys() & [entry.candidate for entry in block]:
                    del self._asked[known]
            for id_, (candidate, answer) in zip(count(log.next_id), self._asked.items()):
                log.add(Entry(id_, candidate, answer))
            log.flush()
        # After a crash, the log is ahead of the counts.
        evaluations = max(progress.latest.evaluations, len(log))
        progress.latest = replace(progress.latest, evaluations=evaluations)
        distinct = dict.fromkeys(start.candidate for start in starts)
        rows = [np.frombuffer(candidate, np.uint8) for candidate in distinct]
        origin = Snapshot(tally_of(progress, self._setup), log.next_id, rows)
        self._saved.begin_search(self._setup, self._fingerprint, origin, progress)

    def _ask(self, candidates: Sequence[bytes]) -> list[Answer]:
        answers = self._evaluate(candidates) if candidates else []
        self._asked |= dict(zip(candidates, answers, strict=True))
        return answers

    @property
    def _is_external(self) -> bool:
        return self._setup.kind is Kind.EXTERNAL

    def _refusal(self, name: str) -> SpecError:
        return SpecError(
            f"the checkpoint {self._saved.file.path} is of a run with another {name}; "
            "repeat that run's options, or name a new file"
        )
