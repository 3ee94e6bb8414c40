"""Everything that a client can do with runs, apart from gRPC."""

import asyncio
import contextlib
import hashlib
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from ltga.client.errors import StateError, UnavailableError
from ltga.client.messages import from_message
from ltga.core.errors import LimitError, SpecError
from ltga.core.settings import CONTINUABLE_SETTINGS, Settings
from ltga.core.spec import STUDY
from ltga.server import summaries
from ltga.server.access import Caller, Right
from ltga.server.execution import Execution, Facilities
from ltga.server.log import event
from ltga.server.store import Selection, Unfinished
from ltga.server.study_host import EndedError, StudyHost, StudyRoom
from ltga.server.workers.protocol import ListPlugins, Needs, Plan
from ltga.server.workers.worker import CrowdedError, WorkerProcess
from ltga.v1 import run_pb2, spec_pb2
from ltga.v1.optimizer_pb2 import ListTrialsResponse

T = TypeVar("T")

MAX_TEXT = 200  # characters of a request id, a run's name or a search
MAX_CHECKS = 8  # specs that workers check at a time
MAX_READERS = 2  # of trials; more threads would starve the loop

# Stores a checked run. Gives an id instead if a repeat of the request has been quicker.
Accept = Callable[[Plan], Awaitable[Unfinished | str]]


class Runs:
    def __init__(self, facilities: Facilities, max_queued: int) -> None:
        self._with = facilities
        self._store, self._workers = facilities.store, facilities.workers
        self._max_queued = max_queued
        self._checks = asyncio.Semaphore(MAX_CHECKS)
        self._readers = asyncio.Semaphore(MAX_READERS)
        self._studies = StudyRoom()
        self._arriving = 0
        self._past_gains: Counter[str] = Counter()
        self.live: dict[str, Execution | StudyHost] = {}
        self.draining = False

    @property
    def running(self) -> set[str]:
        return {run_id for run_id, execution in self.live.items() if execution.running}

    def totals(self) -> Counter[str]:
        """Of the runs' counts, since the server started."""
        totals = self._past_gains.copy()
        for execution in self.live.values():
            totals.update(execution.feed.gains)
        return totals

    async def resume(self) -> None:
        for run in await self._store.unfinished():
            event("run resumed", run=run.id)
            self._execute(run, None)

    async def drain(self) -> None:
        self.draining = True
        executions = list(self.live.values())
        for execution in executions:
            execution.suspend()
        for execution in executions:
            await execution.feed.closed.wait()
            execution.task.cancel()  # it may still be trying to store its result

    async def create(
        self, caller: Caller, spec: spec_pb2.RunSpec, request_id: str, name: str
    ) -> run_pb2.Run:
        caller.require(Right.RUN)
        check_length("request_id", request_id)
        _check_name(name)
        problem = spec.problem.SerializeToString(deterministic=True)
        settings = spec.settings.SerializeToString(deterministic=True)
        digest = await _digest(problem, settings) + name
        if request_id and (earlier := await self._store.requested(caller.name, request_id, digest)):
            return await self.get(earlier)

        async def accept(plan: Plan) -> Unfinished | str:
            run = summaries.created(spec.problem, plan.settings, name, caller.name)
            run_id = await self._store.add(run, request_id, digest, problem, plan)
            if run_id != run.id:
                return run_id
            plugin, seed = run.problem.plugin, run.settings.seed
            event("run created", run=run_id, problem=plugin, seed=seed, name=name, by=caller.name)
            return Unfinished.of(run, plan.needs)

        return await self.get(await self._admit(problem, settings, accept))

    async def continue_(
        self, caller: Caller, run_id: str, changes: spec_pb2.Settings, clear: Sequence[str]
    ) -> run_pb2.Run:
        await self._authorize(caller, run_id)
        problem, stored = await self._store.spec(run_id)
        settings = _changed(stored, changes, clear)
        if run_id in self.live and settings == spec_pb2.Settings.FromString(stored):
            return await self.get(run_id)  # a repeated request

        async def accept(plan: Plan) -> Unfinished | str:
            run = await self._store.reopen(run_id, plan)
            event("run continued", run=run_id, by=caller.name)
            return run

        return await self.get(await self._admit(problem, settings.SerializeToString(), accept))

    async def get(self, run_id: str) -> run_pb2.Run:
        execution = self.live.get(run_id)
        return _as_it_stands(await self._store.get(run_id), execution)

    async def page(
        self, before: int, size: int, selection: Selection
    ) -> tuple[list[run_pb2.Run], int]:
        check_length("search", selection.search)
        runs, following = await self._store.page(before, size, selection, self.running)
        return [_as_it_stands(run, self.live.get(run.id)) for run in runs], following

    async def trials(
        self, run_id: str, start: int, size: int, top: int, front: bool
    ) -> ListTrialsResponse:
        async with self._readers:
            return await self._store.trials(run_id, start, size, top, front)

    async def cancel(self, caller: Caller, run_id: str) -> run_pb2.Run:
        await self._authorize(caller, run_id)
        if execution := self.live.get(run_id):
            event("run cancelled", run=run_id, by=caller.name)
            execution.cancel()
            await execution.feed.closed.wait()
        run = await self.get(run_id)
        if not run.HasField("result"):
            raise UnavailableError("the run could not be cancelled just now")
        return run

    async def call_study(
        self, caller: Caller, run_id: str, call: Callable[[StudyHost], Awaitable[T]], changes: bool
    ) -> T:
        """One that has finished is taken up again, since late outcomes were paid for too."""
        if changes:
            await self._authorize(caller, run_id)
        while not self.draining:
            if isinstance(study := self.live.get(run_id), StudyHost):
                with contextlib.suppress(EndedError):
                    return await call(study)
            run = await self.get(run_id)
            if run.problem.plugin != STUDY:
                raise StateError(f"run {run_id} is of {run.problem.plugin!r}, not of {STUDY!r}")
            if run.state == run_pb2.RUN_STATE_CANCELLED:
                raise StateError(f"study {run_id} was cancelled; continue it first")
            if run.HasField("result"):
                with contextlib.suppress(StateError):  # Another call was quicker.
                    await self.continue_(caller, run_id, spec_pb2.Settings(), [])
            elif run_id not in self.live:
                break
        raise UnavailableError("the study waits for the server to start again")

    async def delete(self, caller: Caller, run_id: str) -> None:
        await self._authorize(caller, run_id)
        await self._store.delete(run_id)
        event("run deleted", run=run_id, by=caller.name)

    async def plugins(self) -> bytes:
        async with self._checks:
            return await self._workers.call(ListPlugins())

    async def _authorize(self, caller: Caller, run_id: str) -> None:
        execution = self.live.get(run_id)
        owner = execution.owner if execution else await self._store.owner(run_id)
        caller.require_change(run_id, owner)

    async def _admit(self, problem: bytes, settings: bytes, accept: Accept) -> str:
        if self.draining:
            raise UnavailableError("the server is stopping")
        if self._with.scheduler.queued + self._arriving >= self._max_queued:
            raise LimitError(f"the queue is full, at the limit of {self._max_queued:,} runs")
        self._arriving += 1
        try:
            async with self._checks:
                worker, plan = await self._check(problem, settings)
                # From here on the run is stored and started, even if the caller leaves.
                return await asyncio.shield(self._enqueue(accept, worker, plan))
        finally:
            self._arriving -= 1

    async def _check(self, problem: bytes, settings: bytes) -> tuple[WorkerProcess | None, Plan]:
        """A problem that there is no room to build just now is queued, and checked in its turn."""
        try:
            return await self._workers.load(problem, settings)
        except CrowdedError as crowded:
            from_message(spec_pb2.Settings.FromString(settings), Settings)
            return None, Plan(settings, Needs(1, crowded.reserve, remote=False), None, None)

    async def _enqueue(self, accept: Accept, worker: WorkerProcess | None, plan: Plan) -> str:
        run = None
        try:
            run = await accept(plan)
        finally:
            if isinstance(run, Unfinished) and not self.draining:
                self._execute(run, (worker, plan) if worker else None)
            elif worker:
                self._workers.release(worker)
        return run.id if isinstance(run, Unfinished) else run

    def _execute(self, run: Unfinished, loaded: tuple[WorkerProcess, Plan] | None) -> None:
        execution: Execution | StudyHost
        if run.plugin != STUDY:
            execution = Execution(run, self._with, loaded)
        else:
            execution = StudyHost(run, self._with, self._studies)
            if loaded:
                self._workers.release(loaded[0])
        self.live[run.id] = execution

        def forget(task: object) -> None:
            self._past_gains.update(execution.feed.gains)
            if self.live.get(run.id) is execution:
                del self.live[run.id]

        execution.task.add_done_callback(forget)


def check_length(field: str, text: str) -> None:
    if len(text) > MAX_TEXT:
        raise SpecError(f"{field} must have at most {MAX_TEXT} characters, not {len(text):,}")


def _check_name(name: str) -> None:
    check_length("name", name)
    if re.search("[\x00-\x1f\x7f-\x9f\u2028\u2029]", name):
        raise SpecError(f"name must be one line without control characters, not {name!r}")


async def _digest(problem: bytes, settings: bytes) -> str:
    def digest() -> str:
        return "".join(hashlib.sha256(part).hexdigest() for part in (problem, settings))

    return digest() if len(problem) < 2**20 else await asyncio.to_thread(digest)


def _changed(stored: bytes, changes: spec_pb2.Settings, clear: Sequence[str]) -> spec_pb2.Settings:
    settings = spec_pb2.Settings.FromString(stored)
    for name in [*clear, *(field.name for field, _ in changes.ListFields())]:
        if name not in CONTINUABLE_SETTINGS:
            allowed = ", ".join(CONTINUABLE_SETTINGS)
            raise SpecError(f"a continued run cannot change {name[:80]!r}, only: {allowed}")
        settings.ClearField(name)
    settings.MergeFrom(changes)
    return settings


def _as_it_stands(run: run_pb2.Run, execution: Execution | StudyHost | None) -> run_pb2.Run:
    if execution is None or run.HasField("result"):
        return run
    if execution.feed.result is not None:
        return summaries.ended(run, execution.feed.result)
    if execution.running:
        run.state = run_pb2.RUN_STATE_RUNNING
    return run
