"""Who may call the server: TLS, bearer tokens, and the refusal to be open by accident."""

import hmac
import logging
import ssl
from collections.abc import Awaitable, Callable
from typing import Any

import grpc
from grpc_health.v1 import health_pb2

from ltga.client.endpoint import is_loopback, read_credential, read_tokens
from ltga.core.errors import SpecError
from ltga.server.log import event
from ltga.server.options import ServerOptions

# The probes of load balancers and orchestrators carry no token, and learn nothing here.
_PROBE = "/grpc.health.v1.Health/Check"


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


def interceptors(options: ServerOptions) -> list[grpc.aio.ServerInterceptor]:
    return [] if options.token_file is None else [_TokenCheck(read_tokens(options.token_file))]


class _TokenCheck(grpc.aio.ServerInterceptor):
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = [token.encode() for token in tokens]

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: Any
    ) -> Any:
        call = handler_call_details
        header = dict(call.invocation_metadata).get("authorization", "")
        if self._accepts(header):
            return await continuation(call)
        if call.method == _PROBE:
            return _without_reading(await continuation(call))
        # A streaming handler answers calls of any shape, and before their request is read.
        return grpc.stream_stream_rpc_method_handler(_refuse)

    def _accepts(self, header: str) -> bool:
        scheme, _, given = header.partition(" ")
        return scheme.lower() == "bearer" and any(
            hmac.compare_digest(given.encode(), token) for token in self._tokens
        )


def _without_reading(check: Any) -> Any:
    """Gives the whole server's health, so that a stranger cannot make it take in a huge request."""

    async def answer(requests: Any, context: Any) -> Any:
        return await check.unary_unary(health_pb2.HealthCheckRequest(), context)

    return grpc.stream_unary_rpc_method_handler(answer, None, check.response_serializer)


async def _refuse(requests: Any, context: Any) -> None:
    event("call refused for its token", level=logging.WARNING, peer=context.peer())
    await context.abort(grpc.StatusCode.UNAUTHENTICATED, "the bearer token is missing or wrong")
