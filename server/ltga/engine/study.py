"""Ask and tell: the search of `solve`, for evaluations that the caller makes in its own time."""

from __future__ import annotations

import secrets
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from msgspec.structs import replace as replace_fields

from ltga.core.answers import told_answer
from ltga.core.as_problem import as_problem, with_objectives
from ltga.core.constraints import Constraints
from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer
from ltga.core.limits import MAX_EXACT_INTEGER, MAX_PARALLELISM
from ltga.core.listeners import OnUpdate, as_listener
from ltga.core.log import study_file
from ltga.core.log.calls import Calls, Description, Tell
from ltga.core.log.file import CheckpointFile
from ltga.core.parameter import Parameter
from ltga.core.problem import Problem
from ltga.core.result import Result, StopReason
from ltga.core.settings import CONTINUABLE_SETTINGS, Settings
from ltga.core.trials.entry import Entry
from ltga.core.trials.sequence import Trial, describe
from ltga.core.update import Update

if TYPE_CHECKING:
    from ltga.engine.driver.study_run import StudyRun
    from ltga.engine.driver.study_search import StudySearch

PATIENCE_SECONDS = 300  # for another process's call, which may be compiling kernels
_COUNT = Parameter("count", int, "", minimum=0, maximum=MAX_PARALLELISM)


class Study:
    """Takes the keywords of `solve`. With a `checkpoint`, any process may open the same study.

    Each call is on disk when it returns. What is not given is as the checkpoint has it.
    """

    def __init__(
        self,
        problem: Problem | None = None,
        *,
        variables: Any = None,
        constraints: Any = None,
        checkpoint: str | PathLike[str] | None = None,
        on_update: OnUpdate = None,
        reported: Update | None = None,
        **settings: Any,
    ) -> None:
        if problem is not None and (variables is not None or not isinstance(problem, Problem)):
            raise SpecError("a study takes variables=, and no function: tell it the answers")
        if variables is not None:
            problem = as_problem(_never_called, variables=variables, constraints=constraints)
        elif constraints is not None:
            raise SpecError("constraints go with variables")
        if problem is None and not (checkpoint and Path(checkpoint).exists()):
            raise SpecError("a study needs variables, or a checkpoint that holds one")
        self._path = checkpoint and Path(checkpoint).absolute()
        self._calls, self._key, self._lock = Calls(), "", threading.RLock()
        self._listener, self._reported = as_listener(on_update), reported
        self._search: StudySearch | None = None
        with self._file() as file:
            stored = file.load("study", Description) if file else None
            if not (problem := problem or (study_file.stored_problem(stored) if stored else None)):
                raise SpecError(f"{checkpoint} holds no study; give the variables")
            earlier = study_file.stored_keywords(file, stored) if file else {}
            self.problem, self.settings = with_objectives(
                problem, _settings(problem, earlier, settings)
            )
            self.objectives = self.settings.objectives.names  # empty if it has only one
            if file:
                self._calls.read_on(file)
                self._key = study_file.store(file, self._calls, self.problem, self.settings)

    @overload
    def ask(self) -> Trial | None: ...
    @overload
    def ask(self, count: int) -> list[Trial]: ...
    def ask(self, count: int | None = None) -> Trial | list[Trial] | None:
        """One new trial, or a list of so many. None or fewer only if the study has no more."""
        wanted = 1 if count is None else int(_COUNT.convert(count))
        with self._session() as file:
            wanted, candidates = min(wanted, self._room), {}
            if wanted > 0:
                record = partial(self._calls.append, file=file)
                candidates = self._loaded_search().ask(wanted, self._calls, record).candidates
                run = self._loaded_search().follow(self._calls)
                if file and (run.findings_pacer.is_due or len(candidates) < wanted):
                    run.findings().write(file)
        trials = self._untold(candidates)
        return next(iter(trials), None) if count is None else trials

    def tell(self, trial: int | Mapping[int, Any], answer: Any = None) -> None:
        """A trial's id and anything that a function may return, or a dict of several such."""
        answers = trial if isinstance(trial, Mapping) else {trial: answer}
        with self._session() as file:
            entries = [
                self._entry(id_, told_answer(given, self.objectives))
                for id_, given in answers.items()
            ]
            self._record([entry for entry in entries if entry.id not in self._calls.told], file)

    def add(self, values: Mapping[Any, Any] | Sequence[int], answer: Any) -> Trial:
        """A result that was measured elsewhere. Unless it is noisy, a repeat is not kept."""
        row, read = (
            self.problem.variables.solution_of(values),
            told_answer(answer, self.objectives),
        )
        known = self._constraints()
        if known and known.violations(row[None])[0]:
            raise SpecError(f"{values!r:.80} breaks a constraint")
        with self._session() as file:
            entry = Entry(self._calls.next_id, row.tobytes(), read)
            earlier = self._calls.latest_of.get(entry.candidate)
            if earlier and _agree(earlier.answer, read) and not self.settings.noisy:
                entry = earlier
            else:
                self._record([entry], file)
        return Trial.of(entry, describe(self.problem.variables, entry.candidate), self.objectives)

    @property
    def pending(self) -> list[Trial]:
        """The trials that were asked for and not yet told."""
        with self._session():
            return self._untold(self._calls.pending)

    @property
    def stop_reason(self) -> StopReason | None:
        """Why `ask` has no more, or None. Pending trials may still be told."""
        with self._session():
            return self._stop_reason(self._loaded_search().follow(self._calls))

    def result(self) -> Result:
        """Of all that has been told. Its `stop_reason` is `open` while the study goes on."""
        with self._session() as file:
            run = self._loaded_search().follow(self._calls)
            if self._room <= 0 and not self._calls.pending:
                run.ask(1)  # The lanes take in the last answers, as of a noisy winner.
            if file:
                run.findings().write(file)
            reason = self._stop_reason(run) or StopReason.OPEN
            result = run.result(reason, self._calls.present().told)
            if file and self.objectives:
                self._calls.note_front(run.kept(), file)
            return result

    def close(self) -> None:
        """Frees the search. The next call that needs it replays it."""
        with self._lock:
            if self._search:
                self._search.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    @property
    def _room(self) -> int:
        budget = self.settings.max_evaluations or MAX_EXACT_INTEGER
        return budget - len(self._calls.told) - len(self._calls.pending)

    def _stop_reason(self, run: StudyRun) -> StopReason | None:
        reason = run.stop_reason()
        if reason is StopReason.EXHAUSTED and self._calls.pending:  # One may be the optimum.
            reason = None
        return reason or (StopReason.MAX_EVALUATIONS if self._room <= 0 else None)

    def _file(self) -> AbstractContextManager[CheckpointFile | None]:
        return (
            CheckpointFile(self._path, patience=PATIENCE_SECONDS) if self._path else nullcontext()
        )

    @contextmanager
    def _session(self) -> Iterator[CheckpointFile | None]:
        """Has the study to itself, up to date."""
        with self._lock, self._file() as file:
            if file:
                stored = file.load("study", Description)
                if not stored or stored.key != self._key:
                    raise SpecError(f"the study in {self._path} was changed; open it again")
                self._calls.read_on(file)
            try:
                yield file
            except SpecError:
                raise
            except BaseException:  # Such as Ctrl-C: the search may be ahead of the calls.
                self.close()
                raise
            if file:
                file.sync()

    def _loaded_search(self) -> StudySearch:
        if not self._search:
            from ltga.engine.driver.study_search import StudySearch  # and with it numba

            self._constraints()
            self._search = StudySearch(self.problem, self.settings, self._listener, self._reported)
            weakref.finalize(self, self._search.close).atexit = False
        return self._search

    def _constraints(self) -> Constraints | None:
        known = self.problem.constraints
        if known and known.computed and not known.computed.function:
            raise SpecError("no checkpoint holds a function; give variables and constraints again")
        return known

    def _entry(self, id_: int, answer: Answer) -> Entry:
        if id_ in self._calls.pending:
            return Entry(int(id_), self._calls.pending[id_], answer)
        if not (told := self._calls.told.get(id_)):
            raise SpecError(f"no trial has the id {id_!r:.80}")
        if not _agree(told.answer, answer):
            numbers = ", ".join(f"{value:g}" for value in told.answer.values)
            raise SpecError(f"trial {id_} was already told another answer: {numbers}")
        return told

    def _record(self, entries: list[Entry], file: CheckpointFile | None) -> None:
        if entries:
            self._calls.append(Tell(entries), file)
            if self._listener:
                self._loaded_search().follow(self._calls).report()

    def _untold(self, candidates: dict[int, bytes]) -> list[Trial]:
        variables = self.problem.variables
        return [
            Trial(id_, *describe(variables, row), objectives=self.objectives)
            for id_, row in candidates.items()
        ]


def _never_called(candidate: object) -> None:
    raise AssertionError("a study evaluates nothing itself")


def _settings(problem: Problem, earlier: dict[str, Any], given: dict[str, Any]) -> Settings:
    if given.get("minimize") is not None:
        earlier = earlier | {"maximize": not given["minimize"]}
    chosen: dict[str, Any] = {
        "seed": secrets.randbelow(MAX_EXACT_INTEGER),
        "maximize": problem.maximize,
    } | earlier
    if objectives := given.get("objectives") or problem.objectives or earlier.get("objectives"):
        chosen |= {"objectives": objectives, "maximize": None}
    named = {name: value for name, value in given.items() if value is not None}
    named |= {name: given[name] for name in CONTINUABLE_SETTINGS if name in given}  # None lifts it
    settings = Settings.from_keywords(**chosen | named)
    for name in ("max_seconds", "evaluation_timeout"):
        if getattr(settings, name) is not None:
            raise SpecError(f"a study takes no {name}, since its evaluations are the caller's")
    return replace(settings, parallelism=1)  # It has a lane for each trial that is asked for.


def _agree(first: Answer, second: Answer) -> bool:
    """NaN agrees with NaN, and durations may differ."""
    return repr(replace_fields(first, duration=0.0)) == repr(replace_fields(second, duration=0.0))
