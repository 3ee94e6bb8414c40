"""How a call is accepted, and how its errors become statuses."""

import contextlib
import logging
import traceback
from collections.abc import AsyncIterator
from typing import Any

import grpc

from ltga.client.connection import ACCEPTED, REFUSED
from ltga.client.errors import status_of
from ltga.core.errors import LtgaError
from ltga.server.log import event

Context = grpc.aio.ServicerContext[Any, Any]

# Percent-encoding can triple this, and clients refuse a status of over about 7 KB.
MAX_DETAIL_BYTES = 2000
_OWN_STATUS = ((REFUSED, "1"),)


async def accept(context: Context) -> None:
    """Tells the client, and any proxy, that a call which may stay silent has reached the server."""
    await context.send_initial_metadata([(ACCEPTED, "1")])


@contextlib.asynccontextmanager
async def statuses(context: Context) -> AsyncIterator[None]:
    try:
        yield
    except LtgaError as error:
        details = str(error).encode(errors="replace")[:MAX_DETAIL_BYTES].decode(errors="ignore")
        await context.abort(status_of(error), details, _OWN_STATUS)
    except grpc.aio.BaseError:
        pass  # the client has left
    except Exception:
        # gRPC would log the exception as it is, with whatever text of a user's it holds.
        event("server error", level=logging.ERROR, trace=traceback.format_exc())
        details = "an error in the server; its log has more"
        await context.abort(grpc.StatusCode.INTERNAL, details, _OWN_STATUS)
