"""A study while it goes on. All its state is on disk, so it needs no process between calls."""

import asyncio
import logging
import math
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

from ltga.client.errors import UnavailableError
from ltga.core.errors import LtgaError, SpecError
from ltga.server.execution import NOTHING_NEW, Facilities, log_end
from ltga.server.feed import Feed
from ltga.server.log import event
from ltga.server.store import Unfinished
from ltga.server.store.database import StoreError
from ltga.server.workers.protocol import Ask, OpenStudy, Recall, Reply, Request, Served, Tell
from ltga.server.workers.worker import KilledError, WorkerProcess
from ltga.server.workers.worker_set import MAX_KILLS
from ltga.v1 import run_pb2
from ltga.v1 import study_pb2 as api

T = TypeVar("T")

MAX_CALLS = 8  # at a time, of all studies
MAX_IDLE = 16
IDLE_SECONDS = 600.0


class EndedError(Exception):
    """The study ended while the call waited for its turn."""


class StudyRoom:
    """Opening a study replays its search, so those that were called lately keep their workers."""

    def __init__(self) -> None:
        self.calls = asyncio.Semaphore(MAX_CALLS)
        self._idle: dict[StudyHost, asyncio.TimerHandle] = {}  # the longest idle is first

    def keep(self, study: "StudyHost") -> None:
        self.forget(study)
        self._idle[study] = asyncio.get_running_loop().call_later(IDLE_SECONDS, study.let_go)
        if len(self._idle) > MAX_IDLE:
            next(iter(self._idle)).let_go()

    def forget(self, study: "StudyHost") -> None:
        if timer := self._idle.pop(study, None):
            timer.cancel()


class StudyHost:
    """Takes one call at a time."""

    running = True

    def __init__(self, run: Unfinished, facilities: Facilities, room: StudyRoom) -> None:
        self.id, self.owner = run.id, run.owner
        self.feed = Feed(run.latest)
        self.task = asyncio.create_task(self.feed.closed.wait())
        self._with = facilities
        self._room = room
        self._turn = asyncio.Lock()
        self._worker: WorkerProcess | None = None
        self._calls: set[asyncio.Task[Any]] = set()

    async def ask(self, request: api.AskRequest) -> api.AskResponse:
        return await asyncio.shield(self._in_turn(self._ask(request)))

    async def tell(self, request: api.TellRequest) -> api.TellResponse:
        return await asyncio.shield(self._in_turn(self._tell(request)))

    def cancel(self) -> None:
        self._in_turn(self._cancel())

    def suspend(self) -> None:
        """Nothing is lost with a call that is cut short, and its caller may make it again."""
        for call in self._calls:
            call.cancel()
        if not self.feed.closed.is_set():
            self.feed.close(None)

    def let_go(self) -> None:
        self._room.forget(self)
        if worker := self._worker:
            self._worker = None
            self._with.workers.release(worker)

    async def _ask(self, request: api.AskRequest) -> api.AskResponse:
        store = self._with.store
        repeated, leased = await store.leases(self.id, request.request_id, time.time())
        if request.pending or repeated:
            served = await self._serve(Recall(None if request.pending else repeated))
            return api.AskResponse.FromString(served.response)
        served = await self._serve(Ask(request.count or 1, leased))
        response = api.AskResponse.FromString(served.response)
        expires = time.time() + (request.lease_seconds or math.inf)
        trials = [trial.id for trial in response.trials]
        await store.grant_leases(self.id, trials, expires, request.request_id)
        return response

    async def _tell(self, request: api.TellRequest) -> api.TellResponse:
        served = await self._serve(Tell(request.SerializeToString()))
        if told := [each.trial_id for each in request.outcomes if each.HasField("trial_id")]:
            await self._with.store.end_leases(self.id, told)
        response = api.TellResponse.FromString(served.response)
        response.progress.ParseFromString(self.feed.latest)
        return response

    async def _cancel(self) -> None:
        try:
            result = (await self._tell(api.TellRequest(report_result=True))).result
        except LtgaError:
            result = await self._with.store.best_so_far(self.id)
        result.stop_reason = run_pb2.STOP_REASON_CANCELLED
        try:
            if not self.feed.closed.is_set():
                await self._finish(result)
        except LtgaError as error:
            event("run left unfinished", level=logging.ERROR, run=self.id, error=error)
            self.feed.close(None)

    def _in_turn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        async def in_turn() -> T:
            try:
                async with self._turn:
                    if self.feed.closed.is_set():
                        raise EndedError
                    return await work
            except asyncio.CancelledError:
                raise UnavailableError("the server is stopping") from None
            finally:
                work.close()

        def forget(call: asyncio.Task[T]) -> None:
            self._calls.remove(call)
            if not call.cancelled():
                call.exception()  # its caller may have left

        self._calls.add(call := asyncio.create_task(in_turn()))
        call.add_done_callback(forget)
        return call

    async def _serve(self, call: Ask | Recall | Tell) -> Served:
        async with self._room.calls:
            served = await self._send(call)
        if served.progress.entries:
            try:
                await self._with.store.append(self.id, served.progress)
            except StoreError:
                self.let_go()  # The next worker reports them again.
                raise
            self.feed.publish(served.progress.entries, served.progress.latest)
        if served.result is not None:
            await self._finish(run_pb2.Result.FromString(served.result))
        return served

    async def _finish(self, result: run_pb2.Result) -> None:
        self.let_go()
        await self._with.store.finish(self.id, NOTHING_NEW, result)
        log_end(self.id, result)
        self.feed.close(result)

    async def _send(self, call: Ask | Recall | Tell, kills: int = 0) -> Served:
        self._room.forget(self)
        try:
            reply = await _exchange(self._worker or await self._open(), call)
        except BaseException as error:
            if self._worker and not isinstance(error, SpecError):
                self._worker.kill(KilledError("the study's process was stopped"))
                self.let_go()
            if not isinstance(error, KilledError) or kills == MAX_KILLS:
                raise
            reply = await self._send(call, kills + 1)
        finally:
            if self._worker:
                self._room.keep(self)
        assert isinstance(reply, Served)
        return reply

    async def _open(self) -> WorkerProcess:
        store = self._with.store
        opening = OpenStudy(str(store.checkpoint(self.id)), await store.reported(self.id))
        problem, settings = await store.spec(self.id)
        worker, plan = await self._with.workers.load(problem, settings)
        try:
            if plan.settings != settings:  # it was stored unchecked, perhaps without a seed
                await store.replan(self.id, plan)
            await _exchange(worker, opening)
        except BaseException:
            self._with.workers.dismiss(worker)
            raise
        event("study opened", run=self.id, pid=worker.pid)
        self._worker = worker
        return worker


async def _exchange(worker: WorkerProcess, request: Request) -> Reply:
    await worker.send(request)
    return await worker.receive()
