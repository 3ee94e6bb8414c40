"""How a running kernel lets Python look at the clock and at Ctrl-C."""

from typing import NamedTuple

from ltga.engine.kernels.arrays import Bytes
from ltga.engine.kernels.compile import inlined_methods
from ltga.engine.kernels.intrinsics import call_python, load_flag


@inlined_methods
class Poller(NamedTuple):
    due: Bytes  # one flag, which a timer sets every few milliseconds
    listener: int  # the id() of a callable, which clears the flag and may raise

    def poll(self) -> None:
        if load_flag(self.due):
            call_python(self.listener)
