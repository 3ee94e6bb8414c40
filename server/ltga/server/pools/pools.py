"""All that the rest of the server sees of its evaluators."""

import asyncio
import contextlib
import socket
import time
from collections.abc import AsyncIterator

import grpc

from ltga.client.endpoint import Endpoint
from ltga.core.dispatch.dispatcher import TICK_SECONDS, Dispatcher
from ltga.core.dispatch.notice import notice
from ltga.core.settings import Settings
from ltga.core.variables import Variables
from ltga.server.pools.dialling import dial
from ltga.server.pools.directory import Directory, check_pool_name
from ltga.server.pools.joining import PoolService
from ltga.server.pools.link import RunLink
from ltga.v1 import evaluator_pb2, evaluator_pb2_grpc

NOTICE_SECONDS = 0.2


class Pools:
    """Made and used on the server's event loop."""

    SERVICE_NAMES = (evaluator_pb2.DESCRIPTOR.services_by_name["PoolService"].full_name,)

    def __init__(self, heartbeat_seconds: float) -> None:
        self._directory = Directory()
        self._service = PoolService(self._directory, heartbeat_seconds)
        self._tasks = [asyncio.create_task(self._tick())]

    def add_to_server(self, server: grpc.aio.Server) -> None:
        evaluator_pb2_grpc.add_PoolServiceServicer_to_server(self._service, server)

    def register(self, pool: str, endpoint: Endpoint) -> None:
        """Dials an EvaluatorService. Each registration is one call at a time."""
        check_pool_name(pool)
        self._tasks.append(asyncio.create_task(dial(self._directory, pool, endpoint)))

    @contextlib.asynccontextmanager
    async def attach(
        self, pool: str, owner: str, variables: Variables, settings: Settings
    ) -> AsyncIterator[socket.socket]:
        """Lets a run use the pool. Its process makes a PoolEvaluator of the socket."""
        with contextlib.ExitStack() as stack:
            dispatcher = stack.enter_context(self._directory.using(pool))
            ours, theirs = map(stack.enter_context, socket.socketpair())
            link = RunLink(dispatcher, owner, variables, settings)
            dispatcher.open(link.job)
            stack.callback(dispatcher.close, link.job)
            loop = asyncio.get_running_loop()
            transport, _ = await loop.create_unix_connection(lambda: link, sock=ours)
            stack.callback(transport.abort)
            stack.callback(asyncio.create_task(_keep_told(link, dispatcher, pool)).cancel)
            yield theirs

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


async def _keep_told(link: RunLink, dispatcher: Dispatcher, pool: str) -> None:
    while True:
        # The first pause lets evaluators that start with the run arrive unremarked.
        await asyncio.sleep(NOTICE_SECONDS)
        link.tell(notice(dispatcher, link.job, time.monotonic(), pool))
