"""A lane's counters, its random state, and its allowance of effort."""

import numpy as np

from ltga.engine.kernels.arrays import Record, record
from ltga.engine.kernels.compile import inlined
from ltga.engine.kernels.intrinsics import call_python
from ltga.engine.kernels.pulse import Pulse

# Effort is in ticks: a whole evaluation of n variables is n, and a partial one is a tick for each
# variable that it changes.
METER = record(
    ticks=np.int64,
    partial_evaluations=np.int64,
    failed_evaluations=np.int64,
    local_search_steps=np.int64,
    recombinations=np.int64,
    allowance=np.int64,
    host=np.int64,  # the id() of the callable that renews the allowance, or evaluates
    random=np.uint64,
)


@inlined
def spend(meter: Record, pulse: Pulse, ticks: int) -> None:
    """Called before the work that it pays for. It raises if the run is over."""
    pulse.beat()
    while meter.ticks + ticks > meter.allowance:
        ticks -= meter.allowance - meter.ticks
        meter.ticks = meter.allowance
        call_python(meter.host)
    meter.ticks += ticks
