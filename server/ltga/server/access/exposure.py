"""Where the server may listen, and its side of TLS."""

import logging
import ssl

import grpc

from ltga.client.endpoint import is_loopback, read_credential
from ltga.core.errors import SpecError
from ltga.server.log import event
from ltga.server.options import ServerOptions


def check_exposure(address: str, options: ServerOptions) -> None:
    if is_loopback(address) or (options.tls_cert and options.token_file):
        return
    if not options.insecure:
        raise SpecError(
            f"{address} is beyond loopback, so it needs --tls-cert, --tls-key and "
            "--token-file; pass --insecure to listen there without them"
        )
    event(
        "open beyond loopback without both TLS and tokens", level=logging.WARNING, address=address
    )


def server_credentials(options: ServerOptions) -> grpc.ServerCredentials | None:
    tls_context(options)  # gRPC would report a bad pair as a port that it cannot bind
    if options.tls_cert is None or options.tls_key is None:
        return None
    key = read_credential("TLS key", options.tls_key)
    return grpc.ssl_server_credentials(
        [(key, read_credential("TLS certificate", options.tls_cert))]
    )


def tls_context(options: ServerOptions) -> ssl.SSLContext | None:
    if options.tls_cert is None and options.tls_key is None:
        return None
    if options.tls_cert is None or options.tls_key is None:
        raise SpecError("--tls-cert and --tls-key go together")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(options.tls_cert, options.tls_key, password="")
    except ssl.SSLError as error:
        raise SpecError(
            f"--tls-cert and --tls-key must be a PEM certificate and its unencrypted key: {error}"
        ) from None
    except OSError as error:
        files = f"{options.tls_cert!r} and {options.tls_key!r}"
        raise SpecError(f"cannot read both of {files}: {error.strerror}") from None
    return context
