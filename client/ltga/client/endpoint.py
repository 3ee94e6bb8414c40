"""Where a server is, and how to reach it safely."""

import ipaddress
import os
import re
import socket
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import grpc

from ltga.client.errors import ForbiddenError
from ltga.client.socket_users import Address, user_at
from ltga.core.errors import SpecError

DEFAULT_ADDRESS = "127.0.0.1:50051"
MAX_MESSAGE_BYTES = 2**29
NEVER = 2**31 - 1  # for an option in milliseconds
TCP_PATIENCE_MS = 60_000

CHANNEL_OPTIONS: tuple[tuple[str, int], ...] = (
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    # Without ping_timeout_ms, the other keepalive options take a minute to notice a frozen peer.
    ("grpc.keepalive_time_ms", 10_000),
    ("grpc.keepalive_timeout_ms", 20_000),
    ("grpc.http2.ping_timeout_ms", 20_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2_000),
    # Otherwise a new channel inherits the back-off of an older one to the same address.
    ("grpc.use_local_subchannel_pool", 1),
)


def patient_pings(seconds: float) -> dict[str, int]:
    """Options to ping a peer that may answer none for hours, as a busy Node evaluator does.

    The pings keep a proxy from cutting a silent stream, and let TCP notice a machine that has gone.
    """
    return {
        "grpc.keepalive_time_ms": round(1000 * seconds),
        # Beside ping_timeout_ms, gRPC uses this only as TCP_USER_TIMEOUT: the time for which the
        # peer's kernel may fail to acknowledge.
        "grpc.keepalive_timeout_ms": TCP_PATIENCE_MS,
        "grpc.http2.ping_timeout_ms": NEVER,
        "grpc.http2.settings_timeout": NEVER,
    }


def host_of(address: str) -> str:
    """The host of HOST:PORT, with the brackets of an IPv6 address kept."""
    match = re.fullmatch(r"(\[[\w:.%]+\]|[\w.-]+):(\d{1,5})", address, re.ASCII)
    if not match or int(match[2]) > 65535:
        raise SpecError(f"an address must be HOST:PORT, not {address!r:.80}")
    return match[1]


def is_loopback(address: str) -> bool:
    hosts = _resolved(address)
    return bool(hosts) and all(ipaddress.ip_address(host).is_loopback for host in hosts)


def _resolved(address: str) -> set[str]:
    try:
        return {
            str(found[4][0]) for found in socket.getaddrinfo(host_of(address).strip("[]"), None)
        }
    except (OSError, UnicodeError):
        return set()


def check_token(token: str) -> None:
    if not re.fullmatch(r"[!-~]+", token):
        raise SpecError("a token must be printable ASCII without spaces")


def read_credential(what: str, path: str | Path) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise SpecError(f"cannot read the {what} {str(path)!r}: {error.strerror}") from None


@dataclass(frozen=True)
class Endpoint:
    address: str = DEFAULT_ADDRESS
    token: str | None = field(default=None, repr=False)
    tls: bool = False  # trusting the public certificate authorities
    tls_ca: str | Path | None = None  # TLS, trusting only the certificates in this PEM file
    insecure: bool = False  # allows a token on a plain network, and another user's open server

    def __post_init__(self) -> None:
        host_of(self.address)
        if self.token is None:
            return
        check_token(self.token)
        if not (self.encrypted or self.insecure or is_loopback(self.address)):
            raise SpecError(
                f"the token would travel to {self.address} unencrypted; "
                "turn on tls or give tls_ca, or allow it with insecure"
            )

    @property
    def encrypted(self) -> bool:
        return self.tls or self.tls_ca is not None

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        """To pass with every call."""
        return () if self.token is None else (("authorization", f"Bearer {self.token}"),)

    def check_listener(self) -> None:
        """Before each call, since whoever takes a free port of this machine gets its calls.

        With neither TLS nor a token, the server meant is the caller's own, or root's.
        """
        for address in self._unproven_addresses:
            if (user := user_at(address)) and os.geteuid() not in (user, 0):
                raise ForbiddenError(
                    f"the server at {self.address} is another user's (uid {user}); start your own "
                    "on another port, or give a token, or trust it with insecure"
                )

    @cached_property
    def _unproven_addresses(self) -> list[Address]:
        if self.encrypted or self.token or self.insecure or not is_loopback(self.address):
            return []
        # gRPC's resolver gives localhost both of these, whatever the system's does.
        hosts = ["127.0.0.1", "::1"] if host_of(self.address) == "localhost" else []
        port = int(self.address.rpartition(":")[2])
        return [(host, port) for host in _resolved(self.address).union(hosts)]

    def channel(self) -> grpc.Channel:
        if self.encrypted:
            return grpc.secure_channel(self._target, self._credentials(), self._options())
        return grpc.insecure_channel(self._target, self._options())

    def aio_channel(self) -> grpc.aio.Channel:
        if self.encrypted:
            return grpc.aio.secure_channel(self._target, self._credentials(), self._options())
        return grpc.aio.insecure_channel(self._target, self._options())

    @property
    def _target(self) -> str:
        return f"dns:///{self.address}"

    def _credentials(self) -> grpc.ChannelCredentials:
        roots = None if self.tls_ca is None else read_credential("CA certificate", self.tls_ca)
        return grpc.ssl_channel_credentials(roots)

    def _options(self) -> list[tuple[str, int]]:
        # gRPC would send even loopback traffic, and so its token, to the environment's proxy.
        return [*CHANNEL_OPTIONS, ("grpc.enable_http_proxy", int(not is_loopback(self.address)))]
