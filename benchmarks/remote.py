"""How fast candidates reach a remote evaluator of a NumPy function.

The dispatcher stands beside a bare gRPC stream, and beside whole runs.
"""

import asyncio
import contextlib
import socket
import statistics
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import click
import grpc
import numpy as np
from harness.markdown import print_table
from harness.processes import LTGA, in_new_process
from harness.server import ServerProcess, warm_server

from ltga.core.settings import Settings
from ltga.core.variables import Variables
from ltga.server import ServerOptions
from ltga.server.access import Interceptor, gate_for
from ltga.server.pools import PoolEvaluator, Pools
from ltga.v1 import evaluator_pb2 as api
from ltga.v1 import evaluator_pb2_grpc as stubs

VARIABLES = 200
BATCH = 256
ROWS = np.random.default_rng(0).integers(0, 2, (BATCH, VARIABLES), np.uint8)
NUMPY_FUNCTION = "def score(rows):\n    return rows.sum(axis=1)\n"


@contextlib.contextmanager
def numpy_evaluator(address: str) -> Iterator[None]:
    command = [LTGA, "evaluate", "default", "--server", address]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ones.py").write_text(NUMPY_FUNCTION)
        options: dict[str, Any] = {"cwd": folder, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(
            [*command, "--python", "ones:score", "--batch"], **options
        ) as process:
            try:
                yield
            finally:
                process.terminate()


def bare_evaluator(address: str) -> None:
    outbox: SimpleQueue[api.JoinRequest] = SimpleQueue()
    with grpc.insecure_channel(address) as channel:
        for response in stubs.PoolServiceStub(channel).Join(iter(outbox.get, None)):
            rows = np.frombuffer(response.batch.candidates, np.uint8).reshape(-1, VARIABLES)
            request = api.JoinRequest()
            request.answer.fitness.extend(rows.sum(axis=1, dtype=float).tolist())
            outbox.put(request)


class BareService(stubs.PoolServiceServicer):
    """Sends one ready-made batch over and over, `depth` at a time, and looks at no answer."""

    def __init__(self, seconds: float, depth: int) -> None:
        self.seconds, self.depth, self.rate = seconds, depth, 0.0

    async def Join(self, request_iterator: Any, context: Any) -> None:
        batch = api.EvaluateRequest(ids=range(BATCH), candidates=ROWS.tobytes())
        message = api.JoinResponse(batch=batch)
        for _ in range(self.depth):
            await context.write(message)
        await context.read()
        began, batches = time.perf_counter(), 0
        while (spent := time.perf_counter() - began) < self.seconds:
            await context.write(message)
            await context.read()
            batches += 1
        self.rate = batches * BATCH / spent


@contextlib.asynccontextmanager
async def listening(server: grpc.aio.Server) -> AsyncIterator[str]:
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    yield f"127.0.0.1:{port}"
    await server.stop(0)


async def bare_rate(seconds: float, depth: int) -> float:
    server, service = grpc.aio.server(), BareService(seconds, depth)
    stubs.add_PoolServiceServicer_to_server(service, server)
    async with listening(server) as address:
        await asyncio.to_thread(in_new_process, bare_evaluator, address)
    return service.rate


def feed(sock: socket.socket, seconds: float) -> float:
    """Stands in for a run's process, with a search that costs nothing."""
    evaluator, expected = PoolEvaluator(sock), ROWS.sum(axis=1)

    def round_trip(first_id: int) -> int:
        evaluator.submit(np.arange(first_id, first_id + BATCH), ROWS)
        parts: list[Any] = []
        while sum(map(len, parts)) < BATCH:
            parts += [answers.values for answers in evaluator.collect(1)]
        assert (np.concatenate(parts) == expected).all()
        return len(parts)

    for warming in range(200):
        round_trip(warming * BATCH)
    began, rounds, batches = time.perf_counter(), 0, 0
    while (spent := time.perf_counter() - began) < seconds:
        batches += round_trip((200 + rounds) * BATCH)
        rounds += 1
    assert batches < 1.05 * rounds, "the dispatcher did not keep to the bare stream's batch size"
    return rounds * BATCH / spent


async def dispatcher_rate(seconds: float) -> float:
    options = ServerOptions(insecure=True)
    server = grpc.aio.server(interceptors=[Interceptor(gate_for(options))])
    pools = Pools(options.heartbeat_seconds)
    pools.add_to_server(server)
    variables, settings = Variables.parse(VARIABLES), Settings(parallelism=BATCH)
    attached = pools.attach("default", "run", "", variables, settings)
    async with listening(server) as address, attached as sock:
        with numpy_evaluator(address):
            rate: float = await asyncio.to_thread(in_new_process, feed, sock, seconds)
        await pools.close()
    return rate


def whole_run_rate(server: ServerProcess, seconds: float, parallelism: int) -> float:
    settings = {"max_seconds": seconds, "parallelism": parallelism, "mixing_only": True}
    result = server.client().solve("remote", variables=str(VARIABLES), seed=1, **settings)
    return float(result.evaluations / result.seconds)


async def stream_rates(seconds: float, repeats: int) -> list[float]:
    rounds = [
        (await bare_rate(seconds, 1), await bare_rate(seconds, 4), await dispatcher_rate(seconds))
        for _ in range(repeats)
    ]
    return [statistics.median(rates) for rates in zip(*rounds, strict=True)]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--seconds", default=2.0, help="The length of each sample.")
@click.option("--repeats", default=3, help="Samples for each median.")
def main(seconds: float, repeats: int) -> None:
    names = ["bare stream", "bare stream, 4 batches under way", "dispatcher and ltga evaluate"]
    rates = dict(zip(names, asyncio.run(stream_rates(seconds, repeats)), strict=True))
    with warm_server() as server, numpy_evaluator(server.address):
        whole_run_rate(server, 0.2, 32)
        for parallelism in 16, 2 * BATCH:
            samples = [whole_run_rate(server, seconds, parallelism) for _ in range(repeats)]
            rates[f"whole run, parallelism {parallelism}"] = statistics.median(samples)
    bare = rates[names[0]]
    rows = [[name, f"{rate:,.0f}", f"{rate / bare:.2f}"] for name, rate in rates.items()]
    header = ["path", "candidates a second", "share of the bare stream"]
    print_table(f"{VARIABLES} variables, one NumPy evaluator", header, rows)


if __name__ == "__main__":
    main()
