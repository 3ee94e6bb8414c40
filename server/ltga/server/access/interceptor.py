"""The one way in for gRPC calls. A method that has no rule here is closed to everyone."""

import inspect
import logging
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any

import grpc

from ltga.client.errors import AccessError, ForbiddenError, status_of
from ltga.server.access import probes
from ltga.server.access.caller import Caller, Right
from ltga.server.access.gates import Gate
from ltga.server.log import event

# Whose run it is can be known only from the request, so `Runs` and the pools check that.
RULES = {
    "/ltga.v1.OptimizerService/Optimize": Right.RUN,
    "/ltga.v1.OptimizerService/CreateRun": Right.RUN,
    "/ltga.v1.OptimizerService/CancelRun": Right.RUN,
    "/ltga.v1.OptimizerService/ContinueRun": Right.RUN,
    "/ltga.v1.OptimizerService/DeleteRun": Right.RUN,
    "/ltga.v1.OptimizerService/GetRun": Right.READ,
    "/ltga.v1.OptimizerService/ListRuns": Right.READ,
    "/ltga.v1.OptimizerService/WatchRun": Right.READ,
    "/ltga.v1.OptimizerService/ListTrials": Right.READ,
    "/ltga.v1.OptimizerService/ListPlugins": Right.READ,
    "/ltga.v1.StudyService/Ask": Right.RUN,
    "/ltga.v1.StudyService/Tell": Right.RUN,
    "/ltga.v1.PoolService/Join": Right.EVALUATE,
    "/grpc.health.v1.Health/Check": Right.ENTER,
    "/grpc.health.v1.Health/List": Right.ENTER,
    "/grpc.health.v1.Health/Watch": Right.ENTER,
    "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo": Right.ENTER,
}

_caller: ContextVar[Caller] = ContextVar("caller")


def current_caller() -> Caller:
    """Of the gRPC call that is being served."""
    return _caller.get()


class Interceptor(grpc.aio.ServerInterceptor):
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._probes = probes.Probes()

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: Any
    ) -> Any:
        method = handler_call_details.method
        handler = await continuation(handler_call_details) or _UNKNOWN
        right = Right.ENTER if handler is _UNKNOWN else RULES.get(method)

        async def guarded(requests: Any, context: Any) -> None:
            try:
                _caller.set(self._admit(context, right))
            except AccessError as refusal:
                if method != probes.METHOD:
                    event("call refused", level=logging.WARNING, peer=context.peer(), why=refusal)
                    await context.abort(status_of(refusal), str(refusal))
                request = await self._probes.read(context)
                await context.write(await handler.unary_unary(request, context))
            else:
                await _relay(handler, requests, context)

        # A streaming handler answers calls of any shape, and before their request is read.
        return grpc.stream_stream_rpc_method_handler(
            guarded, handler.request_deserializer, handler.response_serializer
        )

    def _admit(self, context: Any, right: Right | None) -> Caller:
        authorization = dict(context.invocation_metadata()).get("authorization", "")
        caller = self._gate.identify(authorization, context.peer())
        if right is None:
            raise ForbiddenError("no rule opens this method")
        caller.require(right)
        return caller


async def _unknown(requests: Any, context: Any) -> None:
    await context.abort(grpc.StatusCode.UNIMPLEMENTED, "the server has no such method")


_UNKNOWN: Any = grpc.stream_stream_rpc_method_handler(_unknown)


async def _relay(handler: Any, requests: Any, context: Any) -> None:
    """Does what gRPC would do with a handler, in a call that streams both ways."""
    given = requests if handler.request_streaming else await context.read()
    if given is grpc.aio.EOF:
        await context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the call has no request")
    behaviour = (
        handler.unary_unary or handler.unary_stream or handler.stream_unary or handler.stream_stream
    )
    outcome = behaviour(given, context)
    if inspect.isasyncgen(outcome):
        async for response in outcome:
            await context.write(response)
    elif (response := await outcome) is not None:
        await context.write(response)
