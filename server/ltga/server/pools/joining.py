"""Evaluators that dial in."""

import asyncio
import contextlib
import time
from typing import Any

import grpc

from ltga.client.connection import HEARTBEAT
from ltga.client.errors import StateError, UnavailableError, status_of
from ltga.client.evaluation.wire import JOINED, write_batch
from ltga.core.dispatch.batch import Batch, Blame, Fault
from ltga.core.errors import LtgaError, SpecError
from ltga.server.access import current_caller
from ltga.server.log import event
from ltga.server.pools.directory import Directory, Seat
from ltga.v1 import evaluator_pb2 as api
from ltga.v1.evaluator_pb2_grpc import PoolServiceServicer

Context = grpc.aio.ServicerContext[api.JoinRequest, api.JoinResponse]


class PoolService(PoolServiceServicer):
    def __init__(self, directory: Directory, heartbeat_seconds: float) -> None:
        self._directory = directory
        self._welcome = [(JOINED, "1"), (HEARTBEAT, f"{heartbeat_seconds:g}")]
        self._stopping: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        # From the clock, so that an answer meant for an earlier server matches no batch here.
        self._last_batch_id = time.time_ns() // 1000

    def stop(self) -> None:
        if not self._stopping.done():
            self._stopping.set_result(None)

    async def Join(self, request_iterator: Any, context: Context) -> None:
        stream = asyncio.create_task(self._host(context))
        try:
            await asyncio.wait([stream, self._stopping], return_when=asyncio.FIRST_COMPLETED)
            if not stream.done():
                raise UnavailableError("the server is stopping")
            stream.result()
        except LtgaError as error:
            await context.abort(status_of(error), str(error))
        finally:
            stream.cancel()

    async def _host(self, context: Context) -> None:
        first = await context.read()
        if not isinstance(first, api.JoinRequest) or not first.HasField("hello"):
            raise SpecError("an evaluator's first message must be a hello that names its pool")
        hello, pool, peer = first.hello, first.hello.pool, context.peer()
        caller = current_caller()
        is_shared = caller.evaluates_for_all and not hello.own_runs_only
        try:
            with self._directory.seat(
                pool,
                origin=peer,
                keeps_deadline=hello.keeps_deadline,
                program=hello.program,
                name=caller.name,
                only_for=None if is_shared else caller.name,
            ) as seat:
                event("evaluator joined", pool=pool, peer=peer, by=caller.name)
                try:
                    await context.send_initial_metadata(self._welcome)
                    await self._converse(seat, context)
                finally:
                    event("evaluator left", pool=pool, peer=peer)
        except Fault as fault:
            event("evaluator refused", pool=pool, peer=peer, error=str(fault))
            raise SpecError(str(fault)) from None
        except StateError as error:
            event("evaluator refused", pool=pool, peer=peer, error=str(error))
            raise

    async def _converse(self, seat: Seat, context: Context) -> None:
        asked: dict[int, Batch] = {}
        answered = False
        writer = asyncio.create_task(self._write(seat, context, asked))
        try:
            # Reading goes on between batches, as only that shows an idle evaluator's end.
            while isinstance(request := await context.read(), api.JoinRequest):
                if request.WhichOneof("kind") is None:
                    continue  # a heartbeat
                if request.HasField("goodbye"):
                    seat.decline()
                    return
                batch_id = request.answer.batch_id
                if batch := asked.pop(batch_id, None):
                    seat.report(batch, request.answer)
                    answered = True
                elif not (answered and 0 < batch_id <= self._last_batch_id):
                    raise Fault("each answer must carry the batch_id of its batch", Blame.NONE)
        finally:
            writer.cancel()

    async def _write(self, seat: Seat, context: Context, asked: dict[int, Batch]) -> None:
        # A stream that cannot be written to has ended, which its reader sees too.
        with contextlib.suppress(grpc.aio.BaseError, asyncio.InvalidStateError):
            while True:
                batch = await seat.batches.get()
                self._last_batch_id += 1
                asked[self._last_batch_id] = batch
                response = api.JoinResponse()
                write_batch(batch, self._last_batch_id, response.batch)
                await context.write(response)
