"""Ending a group of processes with the one that started it, even after a `kill -9`."""

import fcntl
import os
import signal
import socket


def kill_on_hang_up(lifeline: socket.socket, group: int) -> None:
    """Has Linux kill the process group when the other end of `lifeline` closes.

    Some process must keep `lifeline` open. A watching thread would do neither for another's
    program nor while a function spins with the GIL held.
    """
    if hasattr(fcntl, "F_SETSIG"):
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -group)
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
