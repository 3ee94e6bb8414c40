"""An HTTP port, with the TLS and the access rules of the server's gRPC port."""

import contextlib
import logging
import os
from collections.abc import AsyncIterator, Callable

from aiohttp import web

from ltga.client.endpoint import host_of
from ltga.core.errors import LtgaError
from ltga.server import access
from ltga.server.access import Gate, peers
from ltga.server.options import ServerOptions
from ltga.server.web.guard import Guard

LAST_REQUESTS_SECONDS = 0.25


@contextlib.asynccontextmanager
async def listening(
    address: str,
    options: ServerOptions,
    tokens: Gate | None,
    application: Callable[[Guard], web.Application],
) -> AsyncIterator[str]:
    """Gives the URL. Without `tokens`, it has the gate that the options call for."""
    host, port = host_of(address), int(address.rpartition(":")[2])
    bound: list[peers.Address] = []
    gate, tls = tokens or access.gate_for(options, bound), access.tls_context(options)
    runner = web.AppRunner(
        application(Guard(gate, host)),
        access_log=None,
        logger=_unheard_logger(),
        shutdown_timeout=LAST_REQUESTS_SECONDS,
    )
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host.strip("[]"), port, ssl_context=tls).start()
        except (OSError, UnicodeError) as error:
            number = getattr(error, "errno", None) or 0
            cause = os.strerror(number) if number > 0 else error
            raise LtgaError(f"cannot listen on {address}: {cause}") from None
        bound += [each[:2] for each in runner.addresses]
        yield f"{'https' if tls else 'http'}://{host}:{bound[0][1]}/"
    finally:
        await runner.cleanup()


def _unheard_logger() -> logging.Logger:
    """aiohttp quotes a malformed request, which may hold a token. The guard logs all else."""
    logger = logging.Logger("ltga.server.web")
    logger.disabled = True
    return logger
