"""Who is calling: the holder of a token, the server's own user, or nobody that it knows."""

import abc
import hashlib
import os
from collections.abc import Mapping, Sequence

from ltga.client.errors import AccessError, ForbiddenError
from ltga.client.token_file import Role, read_tokens
from ltga.core.errors import SpecError
from ltga.server.access import peers
from ltga.server.access.caller import Caller
from ltga.server.options import ServerOptions

_UNNAMED = Caller("", Role.ADMIN)


class Gate(abc.ABC):
    takes_tokens = False

    @abc.abstractmethod
    def identify(self, authorization: str, peer: str) -> Caller:
        """From the header of that name, and an address such as "ipv4:127.0.0.1:41000".

        Raises AccessError for a stranger.
        """


def gate_for(options: ServerOptions, listening: Sequence[peers.Address] = ()) -> Gate:
    """`listening` must hold the server's addresses by the time that it starts."""
    if options.token_file is not None:
        holders = read_tokens(options.token_file).items()
        return TokenGate({token: Caller(holder.name, holder.role) for token, holder in holders})
    if options.insecure:
        return _OpenGate()
    if not peers.can_tell_users_apart():
        raise SpecError(
            "this system cannot say which user is calling, so the server cannot be kept to you; "
            "pass --token-file, or --insecure to admit every user of the machine"
        )
    return _OwnerGate(listening)


class TokenGate(Gate):
    takes_tokens = True

    def __init__(self, callers: Mapping[str, Caller]) -> None:
        self._callers = {_digest(token): caller for token, caller in callers.items()}

    def identify(self, authorization: str, peer: str) -> Caller:
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() == "bearer" and (caller := self._callers.get(_digest(token))):
            return caller
        if not token:
            raise AccessError("this server needs a token, as from --token-file or $LTGA_TOKEN")
        raise AccessError("the bearer token is not one of this server's")


def _digest(token: str) -> bytes:
    """The time that a look-up of this takes says nothing of the token."""
    return hashlib.sha256(token.encode(errors="backslashreplace")).digest()


class _OwnerGate(Gate):
    """Admits the server's own user, and root, who could read the store anyway."""

    def __init__(self, listening: Sequence[peers.Address]) -> None:
        self._listening = listening
        self._admitted = (os.geteuid(), 0)

    def identify(self, authorization: str, peer: str) -> Caller:
        user = peers.user_of(peer, self._listening)
        if user in self._admitted:
            return _UNNAMED
        who = "an unknown user" if user is None else f"uid {user}"
        raise ForbiddenError(
            f"this server is private to the user who started it, and the call came from {who}; "
            "start your own on another port, or have it shared with --token-file"
        )


class _OpenGate(Gate):
    def identify(self, authorization: str, peer: str) -> Caller:
        return _UNNAMED
