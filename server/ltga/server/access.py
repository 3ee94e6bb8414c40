"""Who may call the server: its owner or those with a token, and nobody by accident."""

import abc
import hmac
import inspect
import logging
import os
import ssl
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import grpc

from ltga.client.endpoint import is_loopback, read_credential, read_tokens
from ltga.core.errors import SpecError
from ltga.server import peers, probes
from ltga.server.log import event
from ltga.server.options import ServerOptions


def check_exposure(options: ServerOptions) -> None:
    if is_loopback(options.listen) or (options.tls_cert and options.token_file):
        return
    if not options.insecure:
        raise SpecError(
            f"{options.listen} is beyond loopback, so it needs --tls-cert, --tls-key and "
            "--token-file; pass --insecure to listen there without them"
        )
    event("open beyond loopback without both TLS and tokens", level=logging.WARNING)


def server_credentials(options: ServerOptions) -> grpc.ServerCredentials | None:
    if options.tls_cert is None and options.tls_key is None:
        return None
    if options.tls_cert is None or options.tls_key is None:
        raise SpecError("--tls-cert and --tls-key go together")
    chain = read_credential("TLS certificate", options.tls_cert)
    key = read_credential("TLS key", options.tls_key)
    try:
        # gRPC would report a bad pair as a port that it cannot bind.
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(options.tls_cert, options.tls_key, password="")
    except ssl.SSLError as error:
        raise SpecError(
            f"--tls-cert and --tls-key must be a PEM certificate and its unencrypted key: {error}"
        ) from None
    return grpc.ssl_server_credentials([(key, chain)])


def interceptors(
    options: ServerOptions, listening: Sequence[peers.Address] = ()
) -> list[grpc.aio.ServerInterceptor]:
    """`listening` must hold the server's addresses by the time that it starts."""
    if options.token_file is not None:
        return [_TokenGate(read_tokens(options.token_file))]
    if options.insecure:
        return []
    if not peers.can_tell_users_apart():
        raise SpecError(
            "this system cannot say which user is calling, so the server cannot be kept to you; "
            "pass --token-file, or --insecure to admit every user of the machine"
        )
    return [_OwnerGate(listening)]


class _Gate(grpc.aio.ServerInterceptor):
    def __init__(self) -> None:
        self._probes = probes.Probes()

    @abc.abstractmethod
    def _refusal(self, context: Any) -> tuple[grpc.StatusCode, str] | None: ...

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: Any
    ) -> Any:
        handler = await continuation(handler_call_details) or _UNKNOWN

        async def guarded(requests: Any, context: Any) -> None:
            if not (refusal := self._refusal(context)):
                await _relay(handler, requests, context)
            elif handler_call_details.method == probes.METHOD:
                request = await self._probes.read(context)
                await context.write(await handler.unary_unary(request, context))
            else:
                event("call refused", level=logging.WARNING, peer=context.peer(), why=refusal[1])
                await context.abort(*refusal)

        # A streaming handler answers calls of any shape, and before their request is read.
        return grpc.stream_stream_rpc_method_handler(
            guarded, handler.request_deserializer, handler.response_serializer
        )


class _TokenGate(_Gate):
    def __init__(self, tokens: list[str]) -> None:
        super().__init__()
        self._tokens = [token.encode() for token in tokens]

    def _refusal(self, context: Any) -> tuple[grpc.StatusCode, str] | None:
        header = dict(context.invocation_metadata()).get("authorization", "")
        scheme, _, given = header.partition(" ")
        known = (hmac.compare_digest(given.encode(), token) for token in self._tokens)
        if scheme.lower() == "bearer" and any(known):
            return None
        return grpc.StatusCode.UNAUTHENTICATED, "the bearer token is missing or wrong"


class _OwnerGate(_Gate):
    """Admits the server's own user, and root, who could read the store anyway."""

    def __init__(self, listening: Sequence[peers.Address]) -> None:
        super().__init__()
        self._listening = listening
        self._admitted = (os.geteuid(), 0)

    def _refusal(self, context: Any) -> tuple[grpc.StatusCode, str] | None:
        user = peers.user_of(context.peer(), self._listening)
        if user in self._admitted:
            return None
        caller = "an unknown user" if user is None else f"uid {user}"
        return grpc.StatusCode.PERMISSION_DENIED, (
            f"this server is private to the user who started it, and the call came from {caller}; "
            "start your own on another port, or have it shared with --token-file"
        )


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
