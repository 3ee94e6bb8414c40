"""Which user of this machine is at the other end of a TCP connection, by Linux's sock_diag(7)."""

import ipaddress
import os
import socket
import struct
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import psutil

Address = tuple[str, int]

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 4, 20, 1
_TCP_ESTABLISHED = 1
_ANY = 2**32 - 1
_HEADER = struct.Struct("=IHH8x")  # of nlmsghdr: length, type, flags
_ENDS = struct.Struct("!HH16s16s")  # of inet_diag_sockid: both ports, then both addresses
_REQUEST = struct.Struct("=BB2xI36s4xII")  # of inet_diag_req_v2: family, protocol, states, id
_ANSWER = struct.Struct("=xB62xII")  # of inet_diag_msg: state, uid, inode


def user_of(peer: str, listening: Sequence[Address]) -> int | None:
    """`peer` is as gRPC gives it, such as "ipv4:127.0.0.1:41000". None if nobody can be named."""
    scheme, _, address = unquote(peer).partition(":")
    if scheme not in ("ipv4", "ipv6"):
        return None
    host, _, port = address.rpartition(":")
    # gRPC does not say which of the server's addresses was dialled, and one port can dial two.
    users = {_user_at((host.strip("[]"), int(port)), ours) for ours in listening} - {None}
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
            found = _user_at(caller.getsockname(), listener.getsockname())
        return found == os.geteuid() and not _stands_for_unknown_users(found)
    except (OSError, AttributeError):  # the second, where there is no AF_NETLINK
        return False


def _stands_for_unknown_users(uid: int) -> bool:
    """In a user namespace, all users from outside it are given one number."""
    if uid != int(Path("/proc/sys/kernel/overflowuid").read_text()):
        return False
    return int(Path("/proc/self/uid_map").read_text().split()[2]) != _ANY


def _user_at(near: Address, far: Address) -> int | None:
    """The user who holds the socket at `near` that is connected to `far`."""
    source, destination = _packed(near[0]), _packed(far[0])
    if len(source) != len(destination):
        return None
    family = socket.AF_INET if len(source) == 4 else socket.AF_INET6
    ends = _ENDS.pack(near[1], far[1], source, destination)
    request = _REQUEST.pack(family, socket.IPPROTO_TCP, _ANY, ends, _ANY, _ANY)
    header = _HEADER.pack(_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(header + request)
        answer = kernel.recv(4096)
    if _HEADER.unpack_from(answer)[1] != _SOCK_DIAG_BY_FAMILY:
        return None
    state, uid, inode = _ANSWER.unpack_from(answer, _HEADER.size)
    # A socket that its process has closed lingers without an inode, and is said to be root's.
    return uid if state == _TCP_ESTABLISHED and inode else None


def _packed(host: str) -> bytes:
    address = ipaddress.ip_address(host)
    return (getattr(address, "ipv4_mapped", None) or address).packed
