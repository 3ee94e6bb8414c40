"""Keeps a study's search in step with its calls, whichever process made them."""

from collections.abc import Callable

from ltga.core.errors import SpecError
from ltga.core.log.calls import Ask, Begin, Call, Calls, Restate
from ltga.core.problem import Problem
from ltga.core.settings import Settings
from ltga.core.update import Update
from ltga.engine.driver.identity import digest, fingerprint_of, identity_of
from ltga.engine.driver.resolve import resolve
from ltga.engine.driver.study_run import StudyRun


class StudySearch:
    """`reported` is the last update that `on_update` has had."""

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        on_update: Callable[[Update], None] | None,
        reported: Update | None,
    ) -> None:
        self._setup = setup = resolve(problem, settings)
        if setup.algorithm.is_generational:
            raise SpecError(f"a study cannot wait for whole generations of {settings.algorithm}")
        identity = identity_of(setup.problem, setup.settings)
        self._fingerprint = digest(fingerprint_of(setup), identity).encode()
        self._on_update, self._reported = on_update, reported
        self._run: StudyRun | None = None
        self._origin: Restate | None = None  # None while the calls know nothing of this run
        self._replayed = 0

    def follow(self, calls: Calls) -> StudyRun:
        """Replays what is new. Where that fails, a new search begins from all the trials."""
        is_ours = calls.fingerprint == self._fingerprint
        if is_ours and self._origin is not calls.origin:
            self._begin(calls.origin)
            self._origin = calls.origin
        if not (is_ours and self._replay(calls)):
            self._begin(calls.present())
        assert self._run
        return self._run

    def ask(self, count: int, calls: Calls, record: Callable[[Call], None]) -> Ask:
        run = self.follow(calls)
        ask = Ask(count, run.ask(count))
        if self._origin is None:
            record(Begin(self._fingerprint))
        record(ask)
        self._origin, self._replayed = calls.origin, len(calls.since_origin)
        return ask

    def close(self) -> None:
        if self._run:
            self._run.close()
        self._run, self._origin, self._replayed = None, None, 0

    def _begin(self, origin: Restate) -> None:
        self.close()
        listener = self._report if self._on_update else None
        self._run = StudyRun(self._setup, origin, listener, self._reported)

    def _replay(self, calls: Calls) -> bool:
        assert self._run
        for call in calls.since_origin[self._replayed :]:
            if not isinstance(call, Ask):
                self._run.tell(call.entries)
            elif self._run.ask(call.count) != call.candidates:
                return False
            self._replayed += 1
        return True

    def _report(self, update: Update) -> None:
        assert self._on_update
        self._reported = update
        self._on_update(update)
