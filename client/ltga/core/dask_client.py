"""Connecting to a Dask scheduler."""

import logging
from typing import Any

from ltga.core.errors import LtgaError, SpecError
from ltga.core.text import one_line

CONNECT_SECONDS = 10


class SchedulerLostError(LtgaError):
    def __init__(self) -> None:
        super().__init__("the Dask scheduler was lost")


def connect(address: str) -> Any:
    """A `distributed.Client`, which is a context manager."""
    try:
        from distributed import Client
    except ImportError:
        raise LtgaError("--dask needs distributed: pip install distributed") from None
    for name in ("distributed", "distributed.client"):  # They log a lost scheduler as tracebacks.
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SpecError(one_line(f"cannot reach a Dask scheduler at {address}: {error}")) from None


def check_scheduler(client: Any) -> None:
    """A client that has lost its scheduler goes on taking calls, and never answers them."""
    if client.status != "running":
        raise SchedulerLostError


def thread_count(client: Any) -> int:
    check_scheduler(client)
    try:
        return int(sum(client.nthreads().values()))
    except OSError:
        raise SchedulerLostError from None
