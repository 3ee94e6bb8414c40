"""The options that say where a server is and how to reach it."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from ltga.cli.options import together
from ltga.core.errors import SpecError

if TYPE_CHECKING:
    from ltga.client.endpoint import Endpoint

_SECURITY_OPTIONS = [
    click.option(
        "--token-file", metavar="FILE", help="Send its first token. Default: $LTGA_TOKEN, if set."
    ),
    click.option("--tls", is_flag=True, help="Encrypt, trusting the public authorities."),
    click.option("--tls-ca", metavar="FILE", help="Encrypt, trusting only this PEM file."),
    click.option(
        "--insecure",
        is_flag=True,
        help="Let a token leave this machine unencrypted, or trust another user's open server.",
    ),
]


def endpoint_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """For a command that needs a server. Passes `endpoint`."""
    text = "Default: $LTGA_SERVER, or else where `ltga serve` listens by default."
    server = click.option("--server", metavar="HOST:PORT", envvar="LTGA_SERVER", help=text)
    return _passing_endpoint(command, server, optional=False)


def optional_endpoint_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """For a command that works in this process without --server. Passes `endpoint` or None."""
    text = "Go through this server. Default: work in this process."
    server = click.option("--server", metavar="HOST:PORT", help=text)
    return _passing_endpoint(command, server, optional=True)


def client_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """As `endpoint_options`, but passes an open `client`, and an id for a `run_id` by name."""

    @endpoint_options
    @functools.wraps(command)
    def with_client(endpoint: Endpoint, **others: Any) -> Any:
        from ltga.cli.run_names import run_id_of
        from ltga.client import Client

        with Client(endpoint) as client:
            if "run_id" in others:
                others["run_id"] = run_id_of(client, others["run_id"])
            return command(client=client, **others)

    return with_client


def _passing_endpoint(
    command: Callable[..., Any], server_option: Any, *, optional: bool
) -> Callable[..., Any]:
    @functools.wraps(command)
    def with_endpoint(server: str | None, **others: Any) -> Any:
        security = {key: others.pop(key) for key in ("token_file", "tls", "tls_ca", "insecure")}
        # Taken out of the environment, so that no evaluating program inherits it.
        token = os.environ.pop("LTGA_TOKEN", "").strip() or None
        if server is not None or not optional:
            return command(endpoint=_endpoint(server, token, **security), **others)
        if any(security.values()):
            raise SpecError("--token-file, --tls, --tls-ca and --insecure go only with --server")
        return command(endpoint=None, **others)

    decorated: Callable[..., Any] = together([server_option, *_SECURITY_OPTIONS])(with_endpoint)
    return decorated


def _endpoint(
    server: str | None, token: str | None, token_file: str | None, **tls: Any
) -> Endpoint:
    # gRPC is imported here so that an embedded run starts without it.
    from ltga.client.endpoint import DEFAULT_ADDRESS, Endpoint
    from ltga.client.token_file import read_tokens

    if token_file is not None:
        token = next(iter(read_tokens(token_file)))
    return Endpoint(DEFAULT_ADDRESS if server is None else server, token, **tls)
