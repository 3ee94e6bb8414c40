"""All of a server's workers: lent out, kept warm for the next job, and held to the memory."""

import asyncio
import logging
import os
import signal
import time
from dataclasses import dataclass
from multiprocessing import forkserver
from typing import Any

from ltga.core.errors import LimitError, LtgaError, SpecError
from ltga.server.log import event
from ltga.server.workers import protocol
from ltga.server.workers.worker import CONTEXT, CrowdedError, KilledError, WorkerProcess

MAX_KILLS = 5  # in a row, with nothing gained between them
PATROL_SECONDS = 0.1
IDLE_SECONDS = 60
ALWAYS_WARM = 2
CROWDING_SHARE = 0.1  # of the memory: where the others take less, waiting for them is no use
RETIRING_GROWTH = 2**28  # a worker that holds on to this many bytes more is not used again


def start_fork_server() -> None:
    """Call it before gRPC starts its threads."""
    # It is started by `python -c`, which would import from the working folder before all else.
    os.environ["PYTHONSAFEPATH"] = "1"
    CONTEXT.set_forkserver_preload(["ltga.server.workers.preload"])
    # It inherits this, so an early Ctrl-C does not break into its imports.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    forkserver.ensure_running()
    signal.signal(signal.SIGINT, handler)


@dataclass
class _Loan:
    memory_before: int
    estimate: int = 0


class WorkerSet:
    def __init__(self, memory: int, hang_seconds: float) -> None:
        self._memory = memory
        self._hang_seconds = hang_seconds
        self._lent: dict[WorkerProcess, _Loan] = {}
        self._idle: dict[WorkerProcess, float] = {}  # since when; the latest is last
        self._closing: set[asyncio.Task[None]] = set()
        self._chores = [asyncio.create_task(self._patrol()), asyncio.create_task(self._warm_up())]

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        for worker in [*self._lent, *self._idle]:
            self.dismiss(worker)
        await asyncio.gather(*self._closing)

    async def load(
        self, problem: bytes, settings: bytes, reserved: int = 0
    ) -> tuple[WorkerProcess, protocol.Plan]:
        """A worker that holds the problem. The caller must `release` or `dismiss` it."""
        worker, plan = await self._ask(protocol.Load(problem, settings), reserved)
        self._lent[worker].estimate = max(reserved, plan.needs.memory)
        if plan.needs.memory > self._memory:
            self.release(worker)
            raise LimitError(
                f"the run needs about {_megabytes(plan.needs.memory)} of memory, and the server "
                f"has {_megabytes(self._memory)} for runs"
            )
        return worker, plan

    async def call(self, request: protocol.WarmUp | protocol.ListPlugins) -> bytes:
        worker, done = await self._ask(request)
        self.release(worker)
        return bytes(done.answer)

    def release(self, worker: WorkerProcess) -> None:
        if worker.alive:
            worker.tell(protocol.Unload())
            del self._lent[worker]
            self._idle[worker] = time.monotonic()
        else:
            self.dismiss(worker)

    def dismiss(self, worker: WorkerProcess) -> None:
        self._lent.pop(worker, None)
        self._idle.pop(worker, None)
        worker.kill(KilledError("the run's process was stopped"))
        closing = asyncio.create_task(worker.close())
        self._closing.add(closing)
        closing.add_done_callback(self._closing.discard)

    async def _ask(
        self, request: protocol.Request, reserved: int = 0, kills: int = 0
    ) -> tuple[WorkerProcess, Any]:
        worker = await self._borrow()
        self._lent[worker].estimate = reserved
        try:
            await worker.send(request)
            return worker, await worker.receive(isinstance(request, protocol.ListPlugins))
        except SpecError:
            self.release(worker)
            raise
        except BaseException as error:
            self.dismiss(worker)
            if type(error) is not KilledError or kills == MAX_KILLS:
                raise
        return await self._ask(request, reserved, kills + 1)

    async def _borrow(self) -> WorkerProcess:
        while self._idle:
            worker, _ = self._idle.popitem()
            if worker.alive and not _has_grown(worker):
                break
            self.dismiss(worker)
        else:
            worker = await self._start()
        self._lent[worker] = _Loan(worker.memory())
        return worker

    async def _start(self, failures: int = 0) -> WorkerProcess:
        try:
            worker = await asyncio.to_thread(WorkerProcess, self._hang_seconds)
        except (OSError, EOFError) as error:
            if failures == MAX_KILLS:
                raise LimitError(f"the server cannot start a process: {error}") from None
            await asyncio.sleep(PATROL_SECONDS)  # a killed fork server is started again
            return await self._start(failures + 1)
        worker.watch()
        return worker

    async def _warm_up(self) -> None:
        try:
            await self.call(protocol.WarmUp())
            event("kernels ready")
        except LtgaError as error:
            event("kernels not ready", level=logging.ERROR, error=error)

    async def _patrol(self) -> None:
        while True:
            await asyncio.sleep(PATROL_SECONDS)
            self._enforce_memory()
            self._retire_idle()

    def _enforce_memory(self) -> None:
        used = {w: w.memory() - loan.memory_before for w, loan in self._lent.items() if w.alive}
        while sum(used.values()) > self._memory:
            culprit = max(used, key=lambda worker: used[worker] - self._lent[worker].estimate)
            taken = used.pop(culprit)
            message = (
                f"out of memory: the run took {_megabytes(taken)}, and the server has "
                f"{_megabytes(self._memory)} for all runs"
            )
            may_fit = taken < self._memory and sum(used.values()) > CROWDING_SHARE * self._memory
            culprit.kill(CrowdedError(message, taken) if may_fit else LimitError(message))

    def _retire_idle(self) -> None:
        now = time.monotonic()
        for place, (worker, since) in enumerate(reversed(list(self._idle.items()))):
            spare = place >= ALWAYS_WARM and now - since > IDLE_SECONDS
            if spare or not worker.alive or _has_grown(worker):
                self.dismiss(worker)


def _has_grown(worker: WorkerProcess) -> bool:
    return worker.memory() - worker.memory_at_birth > RETIRING_GROWTH


def _megabytes(count: int) -> str:
    return f"{count / 2**20:,.0f} MB"
