"""Health checks by callers who may do nothing else, such as load balancers and orchestrators."""

import asyncio
import contextlib
from typing import Any

import psutil
from grpc_health.v1 import health_pb2

METHOD = "/grpc.health.v1.Health/Check"
MAX_BYTES = 2**23
MAX_SECONDS = 5.0
POLL_SECONDS = 0.002
# An option for a server that other machines' strangers may reach. gRPC inflates a request all at
# once, to a thousand times its size, and does not say beforehand that one is compressed.
NO_COMPRESSION = ("grpc.compression_enabled_algorithms_bitset", 1)


class Probes:
    """gRPC has one limit for all of a server's messages, and it is large enough for an instance.

    So strangers' requests are read one at a time, and given up if the server's memory grows.
    """

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._process = psutil.Process()

    async def read(self, context: Any) -> Any:
        """A request that is given up stands for one about the whole server."""
        request = None
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(MAX_SECONDS), self._turn:
                request = await self._read_if_small(context)
        return request or health_pb2.HealthCheckRequest()

    async def _read_if_small(self, context: Any) -> Any:
        limit = self._process.memory_info().rss + MAX_BYTES
        reading = asyncio.create_task(context.read())
        try:
            while not reading.done() and self._process.memory_info().rss < limit:
                await asyncio.wait([reading], timeout=POLL_SECONDS)
            return reading.result() if reading.done() and not reading.exception() else None
        finally:
            reading.cancel()
