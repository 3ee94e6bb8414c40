"""Which user of this machine is at the other end of a TCP connection."""

import os
import socket
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import psutil

from ltga.client.socket_users import Address as Address
from ltga.client.socket_users import user_at

_ALL_USERS = 2**32 - 1


def user_of(peer: str, listening: Sequence[Address]) -> int | None:
    """`peer` is as gRPC gives it, such as "ipv4:127.0.0.1:41000". None if nobody can be named."""
    scheme, _, address = unquote(peer).partition(":")
    if scheme not in ("ipv4", "ipv6"):
        return None
    host, _, port = address.rpartition(":")
    # gRPC does not say which of the server's addresses was dialled, and one port can dial two.
    users = {user_at((host.strip("[]"), int(port)), ours) for ours in listening} - {None}
    return users.pop() if len(users) == 1 else None


def listening_on(port: int) -> list[Address]:
    """This process's addresses. gRPC may find more for a name than the system's resolver does."""
    ends = (each.laddr for each in psutil.Process().net_connections("tcp") if not each.raddr)
    return [(end.ip, port) for end in ends if end and end.port == port]


def can_tell_users_apart() -> bool:
    try:
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            socket.create_connection(listener.getsockname()) as caller,
        ):
            found = user_at(caller.getsockname(), listener.getsockname())
        return found == os.geteuid() and not _stands_for_unknown_users(found)
    except OSError:
        return False


def _stands_for_unknown_users(uid: int) -> bool:
    """In a user namespace, all users from outside it are given one number."""
    if uid != int(Path("/proc/sys/kernel/overflowuid").read_text()):
        return False
    return int(Path("/proc/self/uid_map").read_text().split()[2]) != _ALL_USERS
