"""One run, from the queue to its stored result."""

import asyncio
import contextlib
import dataclasses
import json
import logging
import traceback

from msgspec.structs import replace

from ltga.client.messages import from_message
from ltga.core.dispatch.notice import waiting_for_pool
from ltga.core.errors import LtgaError
from ltga.core.objectives import Objectives
from ltga.core.settings import Settings
from ltga.core.text import describe
from ltga.core.variables import Variables
from ltga.server.feed import Feed
from ltga.server.log import event
from ltga.server.pools import Pools
from ltga.server.scheduler import Scheduler
from ltga.server.store import Store, Unfinished
from ltga.server.store.database import StoreError
from ltga.server.workers.protocol import Entry, Finished, Needs, Plan, Progress, Start, Stop
from ltga.server.workers.worker import CrowdedError, KilledError, WorkerProcess
from ltga.server.workers.worker_set import MAX_KILLS, WorkerSet
from ltga.v1 import run_pb2, spec_pb2

QUEUED_NOTICE = "queued: waiting for other runs to end"
SAVE_AGAIN_SECONDS = 1.0
DESERTED_SECONDS = 1.0
NOTHING_NEW = Progress([], b"")


@dataclasses.dataclass(frozen=True)
class Facilities:
    store: Store
    workers: WorkerSet
    scheduler: Scheduler
    pools: Pools
    stop_seconds: float


class Execution:
    def __init__(
        self,
        run: Unfinished,
        facilities: Facilities,
        loaded: tuple[WorkerProcess, Plan] | None = None,
    ) -> None:
        """`loaded` is the worker that checked the spec, which saves building the problem again."""
        self.id, self.owner = run.id, run.owner
        self.feed = Feed(run.latest)
        self._with = facilities
        self._ticket = facilities.scheduler.enter(run.needs)
        if loaded and not self.running:
            facilities.workers.release(loaded[0])
        self._loaded = loaded if self.running else None
        self._searching: WorkerProcess | None = None
        self._deadline: asyncio.Timeout | None = None
        self._recording: asyncio.Task[None] | None = None
        self._stopping = self._cancelled = self._making_way = False
        self.task = asyncio.create_task(self._live())

    @property
    def running(self) -> bool:
        return self._ticket.admitted.is_set()

    def cancel(self) -> None:
        self._cancelled = True
        self.suspend()

    def suspend(self) -> None:
        """Stops the search at a checkpoint, and leaves the run for the next server to resume."""
        if self._stopping:
            return
        self._stopping = True
        if self._searching:
            self._searching.tell(Stop())
        if self._deadline:
            grace = self._with.stop_seconds if self._searching else 0
            self._deadline.reschedule(asyncio.get_running_loop().time() + grace)

    async def _live(self) -> None:
        result = None
        try:
            progress, result = await self._outcome()
            suspending = self._stopping and not self._cancelled
            if suspending and result.stop_reason == run_pb2.STOP_REASON_CANCELLED:
                result = None
                await self._record(progress)
                event("run suspended", run=self.id)
            else:
                await self._save(progress, result)
        except StoreError as error:
            event("run left unfinished", level=logging.ERROR, run=self.id, error=error)
        finally:
            if not self.feed.closed.is_set():
                self.feed.close(result)

    async def _outcome(self) -> tuple[Progress, run_pb2.Result]:
        try:
            async with asyncio.timeout(0 if self._stopping else None) as self._deadline:
                finished = await self._search_in_turn()
            return finished.progress, run_pb2.Result.FromString(finished.result)
        except TimeoutError:
            reason, message = run_pb2.STOP_REASON_CANCELLED, ""
        except LtgaError as error:
            reason, message = run_pb2.STOP_REASON_FAILED, str(error)
        except Exception as error:
            event("server error", level=logging.ERROR, run=self.id, trace=traceback.format_exc())
            reason, message = run_pb2.STOP_REASON_FAILED, describe(error)
        finally:
            self._deadline = None
            self._with.scheduler.leave(self._ticket)
            if self._loaded:
                self._with.workers.release(self._loaded[0])
        if self._recording:
            await asyncio.gather(self._recording, return_exceptions=True)
        result = await self._with.store.best_so_far(self.id)
        result.stop_reason, result.error = reason, message
        return NOTHING_NEW, result

    async def _search_in_turn(self) -> Finished:
        kills = 0
        while not self._stopping:
            if not self.running:
                await self._announce(QUEUED_NOTICE)
                await self._ticket.admitted.wait()
            before = self._latest().evaluations
            try:
                if finished := await self._search():
                    return finished
            except KilledError as error:
                kills = 1 if self._latest().evaluations > before else kills + 1
                if kills > MAX_KILLS:
                    raise
                event("worker killed", level=logging.WARNING, run=self.id, error=error)
                if isinstance(error, CrowdedError):
                    needs = self._ticket.needs
                    self._queue_again(replace(needs, memory=max(needs.memory, error.reserve)))
        raise TimeoutError

    async def _search(self) -> Finished | None:
        """None if the run has gone back to the queue."""
        workers, reserved = self._with.workers, self._ticket.needs
        loaded, self._loaded = self._loaded, None
        worker, plan = loaded or await self._load()
        needs = replace(plan.needs, memory=max(plan.needs.memory, reserved.memory))
        if needs != reserved:
            workers.release(worker)
            self._queue_again(needs)
            return None
        sound = False
        try:
            finished = await self._drive(worker, plan)
            sound = not finished.failed
        finally:
            self._searching = None
            made_way, self._making_way = self._making_way and not self._stopping, False
            (workers.release if sound else workers.dismiss)(worker)
        reason = run_pb2.Result.FromString(finished.result).stop_reason if made_way else None
        if plan.pool is None or reason != run_pb2.STOP_REASON_CANCELLED:
            return finished
        self._with.scheduler.leave(self._ticket)
        await self._record(finished.progress)
        await self._announce(f"queued: {waiting_for_pool(plan.pool)}")
        event("run set aside", run=self.id, pool=plan.pool)
        await self._with.pools.wait_for_evaluator(plan.pool, self.owner)
        self._queue_again(needs)
        return None

    async def _load(self) -> tuple[WorkerProcess, Plan]:
        workers, store = self._with.workers, self._with.store
        problem, settings = await store.spec(self.id)
        worker, plan = await workers.load(problem, settings, self._ticket.needs.memory)
        try:
            if plan.settings != settings:  # it was queued unchecked, perhaps without a seed
                await store.replan(self.id, plan)
        except BaseException:
            workers.release(worker)
            raise
        return worker, plan

    async def _drive(self, worker: WorkerProcess, plan: Plan) -> Finished:
        reported = self.feed.latest and await self._with.store.reported(self.id)
        async with contextlib.AsyncExitStack() as stack:
            if plan.pool is not None:
                variables, settings = await asyncio.to_thread(_for_evaluators, plan)
                for pool in filter(None, (plan.pool, plan.constraints_pool)):
                    attached = self._with.pools.attach(
                        pool, self.id, self.owner, variables, settings
                    )
                    worker.hand_over(await stack.enter_async_context(attached))
                    # The second pool answers with one number, whatever the run's objectives.
                    settings = dataclasses.replace(settings, objectives=Objectives())
                stack.callback(asyncio.create_task(self._make_way(worker, plan.pool)).cancel)
            event("run started", run=self.id, pid=worker.pid)
            await worker.send(Start(str(self._with.store.checkpoint(self.id)), reported))
            self._searching = worker
            while isinstance(reply := await worker.receive(), Progress):
                await self._record(reply)
        assert isinstance(reply, Finished)
        return reply

    async def _make_way(self, worker: WorkerProcess, pool: str) -> None:
        """Stops the search once it has no evaluator, if another run could use its place."""
        was_deserted = False
        while not self._making_way:
            await asyncio.sleep(DESERTED_SECONDS)
            is_deserted = self._with.pools.is_empty(pool, self.owner)
            self._making_way = (
                was_deserted and is_deserted and self._with.scheduler.remote_runs_wait
            )
            was_deserted = is_deserted
        worker.tell(Stop())

    def _queue_again(self, needs: Needs) -> None:
        self._with.scheduler.leave(self._ticket)
        self._ticket = self._with.scheduler.enter(needs)

    def _latest(self) -> run_pb2.Update:
        return run_pb2.Update.FromString(self.feed.latest)

    async def _announce(self, notice: str) -> None:
        update = self._latest()
        if update.notice != notice:
            update.sequence, update.notice = update.sequence + 1, notice
            body = update.SerializeToString()
            with contextlib.suppress(StoreError):
                await self._record(Progress([Entry(update.sequence, False, body)], body))

    async def _record(self, progress: Progress) -> None:
        async def store_and_publish() -> None:
            await self._with.store.append(self.id, progress)
            self.feed.publish(progress.entries, progress.latest)

        if progress.entries:
            self._recording = asyncio.create_task(store_and_publish())
            await asyncio.shield(self._recording)

    async def _save(self, progress: Progress, result: run_pb2.Result) -> None:
        """A result that the disk has no room for is served from memory until it has."""
        while True:
            try:
                await self._with.store.finish(self.id, progress, result)
                break
            except StoreError as error:
                if not self.feed.closed.is_set():
                    event("result not stored", level=logging.ERROR, run=self.id, error=error)
                    self.feed.close(result)
            await asyncio.sleep(SAVE_AGAIN_SECONDS)
        self.feed.publish(progress.entries, progress.latest)
        log_end(self.id, result)


def _for_evaluators(plan: Plan) -> tuple[Variables, Settings]:
    assert plan.variables is not None
    settings = from_message(spec_pb2.Settings.FromString(plan.settings), Settings)
    return Variables.parse(json.loads(plan.variables)), settings


def log_end(run_id: str, result: run_pb2.Result) -> None:
    if result.stop_reason == run_pb2.STOP_REASON_FAILED:
        event("run failed", level=logging.ERROR, run=run_id, error=result.error)
        return
    event(
        "run ended",
        run=run_id,
        reason=run_pb2.StopReason.Name(result.stop_reason).removeprefix("STOP_REASON_").lower(),
        best_fitness=result.best_fitness if result.HasField("best_fitness") else None,
        evaluations=result.evaluations,
        seconds=round(result.seconds, 3),
    )
