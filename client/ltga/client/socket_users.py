"""Which user of this machine holds a TCP socket, by Linux's sock_diag(7)."""

import ipaddress
import socket
import struct

Address = tuple[str, int]

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST = 4, 20, 1
_TCP_ESTABLISHED, _TCP_LISTEN = 1, 10
_ANY = 2**32 - 1
_HEADER = struct.Struct("=IHH8x")  # of nlmsghdr: length, type, flags
_ENDS = struct.Struct("!HH16s16s")  # of inet_diag_sockid: both ports, then both addresses
_REQUEST = struct.Struct("=BB2xI36s4xII")  # of inet_diag_req_v2: family, protocol, states, id
_ANSWER = struct.Struct("=xB62xII")  # of inet_diag_msg: state, uid, inode


def user_at(near: Address, far: Address | None = None) -> int | None:
    """Of the socket at `near` that is connected to `far`, or else that listens there.

    None if there is none, or this system cannot say.
    """
    source = _packed(near[0])
    destination, port = (_packed(far[0]), far[1]) if far else (source, 0)
    if len(source) != len(destination):
        return None
    family = socket.AF_INET if len(source) == 4 else socket.AF_INET6
    ends = _ENDS.pack(near[1], port, source, destination)
    request = _REQUEST.pack(family, socket.IPPROTO_TCP, _ANY, ends, _ANY, _ANY)
    header = _HEADER.pack(_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST)
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(header + request)
            answer = kernel.recv(4096)
    except (OSError, AttributeError):  # the second, where there is no AF_NETLINK
        return None
    if _HEADER.unpack_from(answer)[1] != _SOCK_DIAG_BY_FAMILY:
        return None
    state, uid, inode = _ANSWER.unpack_from(answer, _HEADER.size)
    # A socket that its process has closed lingers without an inode, and is said to be root's.
    return uid if state == (_TCP_ESTABLISHED if far else _TCP_LISTEN) and inode else None


def _packed(host: str) -> bytes:
    address = ipaddress.ip_address(host)
    return (getattr(address, "ipv4_mapped", None) or address).packed
