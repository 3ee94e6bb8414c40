"""Run by the fork server as it starts, so that every worker is born with the kernels loaded.

It gives up where one must be compiled first: no worker could start in the meantime, and no run
could say why. A worker does that instead.
"""

import contextlib
import gc

from ltga import engine
from ltga.server.workers import jobs  # noqa: F401

with contextlib.suppress(Exception):
    engine.warm_up(compiling=False)
gc.freeze()  # or each worker's collector would copy the pages that they all share
