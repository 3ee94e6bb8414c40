"""Where tasks run: in processes of this machine, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ProcessPoolExecutor
from contextlib import closing, contextmanager
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

import psutil

from ltga.core import machine
from ltga.core.dask_client import SchedulerLostError, check_scheduler, connect
from ltga.core.errors import LtgaError

# Enough are queued on a cluster for workers that join later.
CLUSTER_WINDOW = 4_096
_RESUME = "the same command goes on from here"


class Workers(NamedTuple):
    submit: Callable[[Callable[[], Any]], Future[Any]]
    window: int  # how many tasks to have out at once
    check: Callable[[], None] = lambda: None  # raises if no task can ever end


@contextmanager
def local_workers(count: int | None) -> Iterator[Workers]:
    # Two threads of one core would slow each other, and so blur the CPU times.
    count = count or min(machine.cores(), psutil.cpu_count(logical=False) or 1)
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    # `held` closes first, so that leaving early does not wait for long tasks.
    with ProcessPoolExecutor(count, context, _prepare, (lifeline,)) as pool, closing(held):
        try:
            yield Workers(pool.submit, 2 * count)
        except BrokenExecutor:
            raise LtgaError(f"a worker process died; {_RESUME}") from None


def _prepare(lifeline: Connection) -> None:
    def end_with_parent() -> None:
        wait([lifeline])
        os._exit(0)

    # Before NumPy is loaded: each worker has one core, and its CPU time is one thread's.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def dask_workers(address: str) -> Iterator[Workers]:
    def submit(task: Callable[[], Any]) -> Future[Any]:
        check_scheduler(client)
        future: Future[Any] = executor.submit(task)
        return future

    with connect(address) as client:
        executor = client.get_executor(pure=False)
        try:
            yield Workers(submit, CLUSTER_WINDOW, lambda: check_scheduler(client))
        except (CancelledError, SchedulerLostError):
            raise LtgaError(f"{SchedulerLostError()}; {_RESUME}") from None
