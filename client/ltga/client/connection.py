"""Calls to a server that outlast its restart, and a proxy that cuts them."""

import logging
import math
import time
from collections.abc import Generator
from typing import Any

import grpc
from google.protobuf.message import Message

from ltga.client.endpoint import MAX_MESSAGE_BYTES, Endpoint
from ltga.client.errors import UnavailableError, error_from
from ltga.core.limits import check_limit
from ltga.v1 import optimizer_pb2, optimizer_pb2_grpc, study_pb2_grpc

RETRY_SECONDS = 0.1

# The server's metadata.
ACCEPTED = "ltga-watching"  # as it takes a call that may stay silent for long
REFUSED = "ltga-refused"  # beside a status that is its own, and not a proxy's
HEARTBEAT = "ltga-heartbeat-seconds"  # how often an evaluator should show that it is alive

# Beside UNAVAILABLE, gRPC gives CANCELLED for calls that a stopping server cuts short.
_LOST = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)
# What comes of a proxy's reset or timeout.
_CUT = (grpc.StatusCode.INTERNAL, grpc.StatusCode.UNKNOWN, grpc.StatusCode.DEADLINE_EXCEEDED)

log = logging.getLogger("ltga.client")


def _has(key: str, metadata: Any) -> bool:
    return key in dict(metadata or ())


class Connection:
    """A server that has never answered is reported at once, since its address may be wrong."""

    def __init__(self, endpoint: Endpoint, reconnect_seconds: float) -> None:
        self._endpoint = endpoint
        self._reconnect_seconds = reconnect_seconds
        self._channel = endpoint.channel()
        self._stub = optimizer_pb2_grpc.OptimizerServiceStub(self._channel)
        self._methods = vars(self._stub) | vars(study_pb2_grpc.StudyServiceStub(self._channel))
        self._has_answered = False
        self._closed = False

    def close(self) -> None:
        self._closed = True
        self._channel.close()

    def call(self, method: str, request: Message, patience: float = math.inf) -> Any:
        """`patience` shortens the seconds for which a lost server is tried again."""
        check_limit("the request's bytes", request.ByteSize(), MAX_MESSAGE_BYTES)
        lost_at = None
        while True:
            self._endpoint.check_listener()
            try:
                answer = self._methods[method](request, metadata=self._endpoint.metadata)
            except grpc.RpcError as error:
                lost_at = self._wait_to_retry(
                    error, lost_at, min(patience, self._reconnect_seconds)
                )
            else:
                self._has_answered = True
                return answer

    def watch(
        self, request: optimizer_pb2.WatchRunRequest
    ) -> Generator[optimizer_pb2.WatchRunResponse, None, None]:
        """Ends with the result, over as many streams as that takes."""
        while True:
            self._endpoint.check_listener()
            stream = self._stub.WatchRun(request, metadata=self._endpoint.metadata)
            try:
                self._has_answered |= _has(ACCEPTED, stream.initial_metadata())
                for response in stream:
                    request.after_sequence = max(request.after_sequence, response.update.sequence)
                    yield response
                    if response.HasField("result"):
                        return
                time.sleep(RETRY_SECONDS)  # a proxy has ended the stream as if it were whole
            except grpc.RpcError as error:
                self._wait_to_retry(error, None, self._reconnect_seconds)
            finally:
                stream.cancel()
            self.call("GetRun", optimizer_pb2.GetRunRequest(run_id=request.run_id))

    def _wait_to_retry(self, error: Any, lost_at: float | None, patience: float) -> float:
        address = self._endpoint.address
        accepted = _has(ACCEPTED, error.initial_metadata())
        cut = accepted and error.code() in _CUT and not _has(REFUSED, error.trailing_metadata())
        if self._closed or not (cut or (error.code() in _LOST and self._has_answered)):
            raise error_from(error, address) from None
        lost_at = lost_at or time.monotonic()
        lost_for = time.monotonic() - lost_at
        if lost_for >= patience:
            raise UnavailableError(
                f"lost the server at {address} for {lost_for:.0f} s: {error.details()}"
            ) from None
        time.sleep(RETRY_SECONDS)
        if lost_for < 2 <= time.monotonic() - lost_at:
            log.warning("lost the server at %s; trying for %g s", address, patience)
        return lost_at
