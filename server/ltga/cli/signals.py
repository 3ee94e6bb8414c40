"""What a command does when it is told to end."""

import signal
from collections.abc import Callable
from typing import Any


def on_termination(handler: Callable[..., Any]) -> None:
    """For SIGTERM and SIGHUP, unless they are ignored, as by nohup."""
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, handler)
