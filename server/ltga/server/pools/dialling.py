"""Evaluators that serve EvaluatorService, at an address that the operator gave."""

import asyncio
import itertools
import logging

import grpc

from ltga.client.endpoint import NEVER, Endpoint, patient_pings
from ltga.client.evaluation.pool_evaluators import FIRST_DELAY, LONGEST_DELAY
from ltga.client.evaluation.wire import write_batch
from ltga.core.dispatch.batch import Batch, Blame, Fault
from ltga.core.errors import LimitError
from ltga.server.log import event
from ltga.server.pools.directory import Directory
from ltga.v1 import evaluator_pb2 as api
from ltga.v1.evaluator_pb2_grpc import EvaluatorServiceStub

PING_SECONDS = 360  # gRPC's servers hang up on pings more often than every five minutes
UNUSABLE = {
    grpc.StatusCode.UNAVAILABLE: Blame.LOST,
    grpc.StatusCode.CANCELLED: Blame.LOST,
    grpc.StatusCode.UNIMPLEMENTED: Blame.NONE,
    grpc.StatusCode.UNAUTHENTICATED: Blame.NONE,
    grpc.StatusCode.PERMISSION_DENIED: Blame.NONE,
}


class _PatientEndpoint(Endpoint):
    def _options(self) -> list[tuple[str, int]]:
        return list((dict(super()._options()) | patient_pings(PING_SECONDS)).items())


async def dial(directory: Directory, pool: str, endpoint: Endpoint) -> None:
    """Keeps the evaluator in the pool whenever it can be reached, until cancelled."""
    delay = FIRST_DELAY
    async with _PatientEndpoint(**vars(endpoint)).aio_channel() as channel:
        while True:
            await channel.channel_ready()
            event("evaluator joined", pool=pool, peer=endpoint.address)
            try:
                with directory.seat(pool, endpoint.address) as seat:
                    for batch_id in itertools.count(1):
                        batch = await seat.batches.get()
                        seat.report(batch, await _call(channel, endpoint, batch, batch_id))
                        delay = FIRST_DELAY
            except (Fault, LimitError) as fault:
                details = {"pool": pool, "peer": endpoint.address, "error": str(fault)}
                event("evaluator left", level=logging.WARNING, **details)
            await asyncio.sleep(delay)
            delay = min(2 * delay, LONGEST_DELAY)


async def _call(
    channel: grpc.aio.Channel, endpoint: Endpoint, batch: Batch, batch_id: int
) -> api.EvaluateResponse:
    request = api.EvaluateRequest()
    write_batch(batch, batch_id, request)
    # The dispatcher keeps the deadline. This only frees the seat of a call that never returns.
    patience = batch.timeout and min(3 * batch.timeout + 1, NEVER)
    try:
        response: api.EvaluateResponse = await EvaluatorServiceStub(channel).Evaluate(
            request, metadata=endpoint.metadata, timeout=patience
        )
    except grpc.aio.AioRpcError as error:
        text = f"the evaluator at {endpoint.address}: {error.code().name}: {error.details()}"
        if error.code() in UNUSABLE:
            raise Fault(text, UNUSABLE[error.code()]) from None
        return api.EvaluateResponse(fault=api.Fault(text=text))
    return response
