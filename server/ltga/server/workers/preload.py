"""Run by the fork server as it starts, so that every worker is born with the kernels loaded.

It gives up where one must be compiled first: no worker could start in the meantime, and no run
could say why. A worker does that instead.
"""

import contextlib
import gc
from typing import Any

from numba.core import event

from ltga import engine
from ltga.server.workers import jobs  # noqa: F401


class _NotCachedError(BaseException):
    pass


class _RefuseToCompile(event.Listener):  # type: ignore[misc]
    def on_start(self, happening: Any) -> None:
        raise _NotCachedError

    def on_end(self, happening: Any) -> None:
        pass


with (
    contextlib.suppress(_NotCachedError, Exception),
    event.install_listener("numba:compile", _RefuseToCompile()),
):
    engine.warm_up()
gc.freeze()  # or each worker's collector would copy the pages that they all share
