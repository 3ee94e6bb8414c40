"""The errors of a call to a server, and the gRPC status that each travels as."""

from typing import Protocol

import grpc

from ltga.core.errors import LimitError, LtgaError, SpecError
from ltga.core.result import RunError


class NotFoundError(LtgaError):
    """The server has no such run."""


class RequestIdError(LtgaError):
    """The request id was used before, with another spec or name."""


class StateError(LtgaError):
    """The run must end first, or has not."""


class AccessError(LtgaError):
    """The token is missing or wrong."""


class ForbiddenError(AccessError):
    """The token's role does not allow the call, or the run or the server is another user's."""


class UnavailableError(LtgaError):
    """The server cannot be reached, or is stopping. The call may be made again."""


# An error stands before those of which it is a kind.
_ERRORS: dict[grpc.StatusCode, type[LtgaError]] = {
    grpc.StatusCode.RESOURCE_EXHAUSTED: LimitError,
    grpc.StatusCode.INVALID_ARGUMENT: SpecError,
    grpc.StatusCode.NOT_FOUND: NotFoundError,
    grpc.StatusCode.ALREADY_EXISTS: RequestIdError,
    grpc.StatusCode.FAILED_PRECONDITION: StateError,
    grpc.StatusCode.ABORTED: RunError,
    grpc.StatusCode.PERMISSION_DENIED: ForbiddenError,
    grpc.StatusCode.UNAUTHENTICATED: AccessError,
    grpc.StatusCode.UNAVAILABLE: UnavailableError,
}


class FailedCall(Protocol):
    def code(self) -> grpc.StatusCode: ...

    def details(self) -> str | None: ...


def status_of(error: LtgaError) -> grpc.StatusCode:
    codes = (code for code, kind in _ERRORS.items() if isinstance(error, kind))
    return next(codes, grpc.StatusCode.INTERNAL)


def error_from(call: FailedCall, address: str) -> LtgaError:
    """The error to raise for a grpc.RpcError."""
    code, details = call.code(), call.details() or ""
    if code == grpc.StatusCode.UNAVAILABLE:
        return UnavailableError(f"cannot reach the server at {address}: {details}")
    if code in _ERRORS:
        return _ERRORS[code](details)
    return LtgaError(f"the server at {address} answered {code.name}: {details}")
