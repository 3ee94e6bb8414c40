"""Where a worker process begins. The server imports this too, so the engine is not imported."""

import contextlib
import os
import signal
import socket
from pathlib import Path

from ltga.core.lifeline import kill_on_hang_up


def main(control: socket.socket, handover: socket.socket, lifeline: socket.socket) -> None:
    os.setsid()  # so that whatever a plugin starts can be killed with it
    os.environ.pop("PYTHONSAFEPATH", None)  # meant for the fork server, not a plugin's scripts
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for end in (control, handover, lifeline):
        end.set_inheritable(False)
    _die_with_server(lifeline)
    with contextlib.suppress(OSError):
        # When the machine runs out of memory, Linux should take a worker and not the server.
        Path("/proc/self/oom_score_adj").write_text("1000")

    from ltga.server.workers.jobs import Jobs

    try:
        Jobs(control, handover).serve()
    finally:
        os.killpg(0, signal.SIGKILL)


def _die_with_server(lifeline: socket.socket) -> None:
    kill_on_hang_up(lifeline, os.getpgrp())
    with contextlib.suppress(BlockingIOError):
        lifeline.recv(1, socket.MSG_DONTWAIT)
        os._exit(0)  # it had closed already
