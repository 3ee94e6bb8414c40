"""A lane's counters, its random state, and its allowance of effort."""

import numpy as np

from ltga.engine.kernels.compile import inlined
from ltga.engine.kernels.intrinsics import call_python
from ltga.engine.kernels.poller import Poller
from ltga.engine.kernels.records import Record


class Meter(Record):
    """Counts since the lane last settled with the ledger."""

    # A whole evaluation of n variables is n ticks; a partial one, a tick for each that it changes.
    ticks: int
    partial_evaluations: int
    failed_evaluations: int
    local_search_steps: int
    recombinations: int
    allowance: int  # ticks that it may spend before it settles again
    renew: int  # the id() of the callable that settles, and sets a new allowance
    random: np.uint64


@inlined
def spend(meter: Meter, poller: Poller, ticks: int) -> None:
    """Called before the work that it pays for. It raises if the run is over."""
    poller.poll()
    while meter.ticks + ticks > meter.allowance:
        ticks -= meter.allowance - meter.ticks
        meter.ticks = meter.allowance
        call_python(meter.renew)
    meter.ticks += ticks
