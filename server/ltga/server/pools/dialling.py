"""Evaluators that serve EvaluatorService, at an address that the operator gave."""

import asyncio
import contextlib
import itertools
import logging
from pathlib import Path

import grpc
from grpc_health.v1.health_pb2 import HealthCheckRequest
from grpc_health.v1.health_pb2_grpc import HealthStub

from ltga.client.endpoint import NEVER, Endpoint, is_loopback, patient_pings
from ltga.client.evaluation.pool_evaluators import FIRST_DELAY, LONGEST_DELAY
from ltga.client.evaluation.wire import write_batch
from ltga.client.token_file import read_tokens
from ltga.core.dispatch.batch import Batch, Blame, Fault
from ltga.core.errors import LimitError, SpecError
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


def dialled_endpoint(text: str, insecure: bool) -> Endpoint:
    """From HOST:PORT and what follows it after commas. `insecure` is the server's own flag."""
    address, *options = text.split(",")
    flags: set[str] = set()
    files: dict[str, Path] = {}
    for option in options:
        match option.strip().split("=", 1):
            case ["tls" | "insecure" as flag]:
                flags.add(flag)
            case ["tls-ca" | "token-file" as key, path]:
                files[key] = Path(path).expanduser()
            case [key, *_]:
                raise SpecError(
                    "an evaluator's address takes tls, tls-ca=FILE, token-file=FILE and insecure, "
                    f"not {key!r:.80}"
                )
    token = next(iter(read_tokens(files["token-file"]))) if "token-file" in files else None
    insecure = insecure or "insecure" in flags
    if not ("tls" in flags or "tls-ca" in files or insecure or is_loopback(address)):
        raise SpecError(
            f"candidates would travel to {address} unencrypted; after the address, "
            "add ,tls or ,tls-ca=FILE, or allow it with ,insecure"
        )
    endpoint = Endpoint(address, token, "tls" in flags, files.get("tls-ca"), insecure)
    endpoint.channel().close()  # A bad certificate file should stop the server from starting.
    return endpoint


async def dial(directory: Directory, pool: str, endpoint: Endpoint) -> None:
    """Keeps the evaluator in the pool whenever it can be reached, until cancelled."""
    delay = FIRST_DELAY
    async with _PatientEndpoint(**vars(endpoint)).aio_channel() as channel:
        while True:
            await _connect(channel, pool, endpoint)
            event("evaluator joined", pool=pool, peer=endpoint.address)
            try:
                with directory.seat(pool, origin=endpoint.address) as seat:
                    for batch_id in itertools.count(1):
                        batch = await seat.batches.get()
                        seat.report(batch, await _call(channel, endpoint, batch, batch_id))
                        delay = FIRST_DELAY
            except (Fault, LimitError) as fault:
                details = {"pool": pool, "peer": endpoint.address, "error": str(fault)}
                event("evaluator left", level=logging.WARNING, **details)
            await asyncio.sleep(delay)
            delay = min(2 * delay, LONGEST_DELAY)


async def _connect(channel: grpc.aio.Channel, pool: str, endpoint: Endpoint) -> None:
    """Waits for as long as it takes, and logs each new reason, such as a bad certificate."""
    said = None
    while (state := channel.get_state(try_to_connect=True)) != grpc.ChannelConnectivity.READY:
        # gRPC gives the reason only to a call. A health check harms no evaluator that gets it.
        if state == grpc.ChannelConnectivity.TRANSIENT_FAILURE:
            check = HealthStub(channel).Check(HealthCheckRequest(), timeout=LONGEST_DELAY)
            reason = await check.details()
            if reason != said and channel.get_state() == state:
                said, details = reason, {"pool": pool, "peer": endpoint.address, "error": reason}
                event("evaluator out of reach", level=logging.WARNING, **details)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(channel.wait_for_state_change(state), LONGEST_DELAY)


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
