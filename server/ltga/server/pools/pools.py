"""All that the rest of the server sees of its evaluators."""

import asyncio
import contextlib
import re
import socket
import time
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from urllib.parse import unquote

import grpc

from ltga.client.endpoint import Endpoint
from ltga.core.dispatch.dispatcher import TICK_SECONDS, Dispatcher, Worker
from ltga.core.dispatch.job import Job
from ltga.core.dispatch.notice import notice
from ltga.core.settings import Settings
from ltga.core.variables import Variables
from ltga.server.pools.dialling import dial
from ltga.server.pools.directory import Directory, check_pool_name
from ltga.server.pools.joining import PoolService
from ltga.server.pools.link import RunLink
from ltga.v1 import evaluator_pb2, evaluator_pb2_grpc

NOTICE_SECONDS = 0.2


@dataclass(frozen=True)
class EvaluatorStatus:
    name: str  # of its token
    origin: str
    program: str
    answered: int  # candidates, of any run
    busy_seconds: float | None  # None unless it holds candidates of this run


class Pools:
    """Made and used on the server's event loop."""

    SERVICE_NAMES = (evaluator_pb2.DESCRIPTOR.services_by_name["PoolService"].full_name,)

    def __init__(self, heartbeat_seconds: float) -> None:
        self._directory = Directory()
        self._service = PoolService(self._directory, heartbeat_seconds)
        self._attached: dict[Job, tuple[str, Dispatcher]] = {}  # with each run's id
        self._tasks = [asyncio.create_task(self._tick())]

    @property
    def dispatchers(self) -> Mapping[str, Dispatcher]:
        return self._directory.pools

    def add_to_server(self, server: grpc.aio.Server) -> None:
        evaluator_pb2_grpc.add_PoolServiceServicer_to_server(self._service, server)

    def register(self, pool: str, endpoint: Endpoint) -> None:
        """Dials an EvaluatorService. Each registration is one call at a time."""
        check_pool_name(pool)
        self._tasks.append(asyncio.create_task(dial(self._directory, pool, endpoint)))

    @contextlib.asynccontextmanager
    async def attach(
        self, pool: str, run_id: str, owner: str, variables: Variables, settings: Settings
    ) -> AsyncIterator[socket.socket]:
        """Lets a run use the pool. Its process makes a PoolEvaluator of the socket."""
        with contextlib.ExitStack() as stack:
            dispatcher = stack.enter_context(self._directory.using(pool))
            ours, theirs = map(stack.enter_context, socket.socketpair())
            link = RunLink(dispatcher, owner, variables, settings)
            dispatcher.open(link.job)
            stack.callback(dispatcher.close, link.job)
            self._attached[link.job] = run_id, dispatcher
            stack.callback(self._attached.pop, link.job)
            loop = asyncio.get_running_loop()
            transport, _ = await loop.create_unix_connection(lambda: link, sock=ours)
            stack.callback(transport.abort)
            stack.callback(asyncio.create_task(_keep_told(link, dispatcher, pool)).cancel)
            yield theirs

    def evaluators(self, run_id: str) -> list[EvaluatorStatus] | None:
        """Those that would take its candidates. None if the run is using no pool."""
        jobs = [(job, pool) for job, (owning, pool) in self._attached.items() if owning == run_id]
        found = [_status(worker, job) for job, pool in jobs for worker in pool.workers_of(job)]
        return (
            sorted(found, key=lambda one: (one.name, one.origin, -one.answered)) if jobs else None
        )

    def is_empty(self, pool: str, owner: str) -> bool:
        return self._directory.is_empty(pool, owner)

    async def wait_for_evaluator(self, pool: str, owner: str) -> None:
        await self._directory.wait_for_evaluator(pool, owner)

    async def close(self) -> None:
        self._service.stop()
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            self._directory.tick()


def _status(worker: Worker, job: Job) -> EvaluatorStatus:
    flight = worker.flight
    busy = time.monotonic() - flight.sent if flight and flight.job is job else None
    origin = re.sub("^ipv[46]:", "", unquote(worker.origin))
    return EvaluatorStatus(worker.name, origin, worker.program, worker.answered, busy)


async def _keep_told(link: RunLink, dispatcher: Dispatcher, pool: str) -> None:
    while True:
        # The first pause lets evaluators that start with the run arrive unremarked.
        await asyncio.sleep(NOTICE_SECONDS)
        link.tell(notice(dispatcher, link.job, time.monotonic(), pool))
