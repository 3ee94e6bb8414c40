"""What stands before the runs: the server's gate, and defences against other sites."""

import ipaddress
import logging
import re
import socket
import traceback
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qs

from aiohttp import web

from ltga.client.endpoint import is_loopback
from ltga.client.errors import (
    AccessError,
    ForbiddenError,
    NotFoundError,
    StateError,
    UnavailableError,
)
from ltga.core.errors import LimitError, LtgaError, SpecError
from ltga.server.access import Caller, Gate, Right
from ltga.server.log import event

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

CALLER = web.RequestKey("caller", Caller)

# Plotly adds its rules to a style element that it leaves empty. This is the hash of no text.
# Its one other style sheet is for maps, and the browser refuses that with a line in its console.
_EMPTY_STYLE = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; script-src 'self'; style-src 'self' {_EMPTY_STYLE}; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # With none at all, a form's Origin would be null.
    "X-Content-Type-Options": "nosniff",
    "Server": "ltga",
}
# An error stands before those of which it is a kind.
_STATUSES = {
    ForbiddenError: 403,
    AccessError: 401,
    NotFoundError: 404,
    StateError: 409,
    LimitError: 429,
    SpecError: 400,
    UnavailableError: 503,
    LtgaError: 500,
}


class Guard:
    """`host` is the name that the page listens under."""

    def __init__(self, gate: Gate, host: str) -> None:
        self._gate = gate
        self._names = {"localhost", host.lower()}
        if not is_loopback(f"{host}:0"):
            self._names.add(socket.gethostname().lower())

    @web.middleware
    async def admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            request[CALLER] = await self._caller(request)
            return await handler(request)
        except LtgaError as error:
            status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
            return _refusal(status, str(error))
        except web.HTTPException as error:
            return _refusal(error.status, error.reason)
        except ConnectionError:
            raise
        except Exception:
            event("server error", level=logging.ERROR, trace=traceback.format_exc())
            return _refusal(500, "an error in the server; its log has more")

    async def _caller(self, request: web.Request) -> Caller:
        peer, authorization = _peer(request), request.headers.get("Authorization", "")
        try:
            self._check_host(request)
            _check_site(request)
            if request.content_type == "application/x-www-form-urlencoded":
                # A download is a form, which can set no header.
                form = parse_qs((await request.read()).decode("ascii", "replace"))
                authorization = f"Bearer {form['token'][0]}" if "token" in form else authorization
            caller = self._gate.identify(authorization, peer)
            caller.require(Right.READ)
        except AccessError as error:
            if authorization or isinstance(error, ForbiddenError):  # not one who has yet to sign in
                event("request refused", level=logging.WARNING, peer=peer, why=str(error))
            raise
        return caller

    def _check_host(self, request: web.Request) -> None:
        """A site can point its own name at this address, and its scripts then count as ours.

        They would still lack a token, so a page that takes tokens answers under any name.
        """
        name = re.sub(r":\d*$", "", request.headers.get("Host", "")).strip("[]").lower()
        if not (self._gate.takes_tokens or name in self._names or _is_address(name)):
            raise ForbiddenError(
                f"without --token-file, the page does not answer under the name {name[:80]!r}; "
                "open it by its address, or by the name that it listens on"
            )


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
    response.headers["Cache-Control"] = "no-store" if "/api/" in request.path else "no-cache"


def _check_site(request: web.Request) -> None:
    """Browsers send Sec-Fetch-Site over TLS and on loopback, and Origin with any POST."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site is None and origin is not None:
        is_ours = origin.partition("://")[2] == request.headers.get("Host")
    else:
        is_ours = site in (None, "none", "same-origin")
    if not is_ours:
        raise ForbiddenError("the request came from another site")


def _peer(request: web.Request) -> str:
    """As gRPC would give it."""
    host, port, *_ = request.get_extra_info("peername") or ("0.0.0.0", 0)
    return f"ipv6:[{host}]:{port}" if ":" in host else f"ipv4:{host}:{port}"


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _refusal(status: int, message: str) -> web.Response:
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return web.json_response({"error": message}, status=status, headers=challenge)
