"""The run's clock, and the polls at which time, cancellation and timed updates take effect."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

import numpy as np

from ltga.core.result import StopReason
from ltga.engine.kernels.events import CompilerListener, listening
from ltga.engine.kernels.poller import Poller

POLL_SECONDS = 0.01


class Interrupt(BaseException):
    """Ends a run at once, from any thread, wherever its lanes are."""

    def __init__(self, reason: StopReason) -> None:
        self.reason = reason


class Clock(CompilerListener):
    """The clock stands still while numba compiles or loads a kernel."""

    def __init__(self, cancelled: Callable[[], bool] | None = None) -> None:
        self.on_poll: Callable[[], None] | None = None  # Without it, nothing is polled.
        self.compiling = False
        self.due = bytearray(1)
        self._listener = self.poll  # Kernels hold its id(), so it must stay alive.
        self.poller = Poller(np.frombuffer(self.due, np.uint8), id(self._listener))
        self._cancelled = cancelled
        self._origin = time.perf_counter()
        self._paused_at = 0.0
        self._pauses = 0
        self._is_halted = False
        self._loading: dict[int, int] = {}  # depth of numba's lock, by thread
        self._owner = threading.get_ident()
        self._polling, self._pausing = threading.Lock(), threading.Lock()
        self._ended, self._on_exit = threading.Event(), ExitStack()

    def __enter__(self) -> Self:
        self._on_exit.enter_context(listening(self))
        threading.Thread(target=self._tick, name="ltga-clock", daemon=True).start()
        return self

    def __exit__(self, *raised: object) -> None:
        self._ended.set()
        self._on_exit.close()

    @property
    def seconds(self) -> float:
        return (self._paused_at if self._pauses else time.perf_counter()) - self._origin

    @property
    def loading(self) -> bool:
        return any(list(self._loading.values()))

    def add(self, seconds: float) -> None:
        self._origin -= seconds

    def pause(self) -> None:
        with self._pausing:
            if not self._pauses:
                self._paused_at = time.perf_counter()
            self._pauses += 1

    def resume(self) -> None:
        with self._pausing:
            if self._pauses == 1:
                self._origin += time.perf_counter() - self._paused_at
            self._pauses -= 1

    def halt(self) -> None:
        """Interrupts the kernels of every thread, as the run is over."""
        self._is_halted = True
        self.due[0] = 1

    def poll(self) -> None:
        if self._is_halted and self.on_poll:
            self.due[0] = 1
            raise Interrupt(StopReason.CANCELLED)
        if self.due[0] and self._polling.acquire(blocking=False):
            try:
                self.due[0] = 0
                if self.on_poll:
                    if self._cancelled and self._cancelled():
                        raise Interrupt(StopReason.CANCELLED)
                    self.on_poll()
            finally:
                self._polling.release()

    def on_lock(self) -> None:
        thread = threading.get_ident()
        self._loading[thread] = self._loading.get(thread, 0) + 1
        self.pause()

    def on_unlock(self) -> None:
        self._loading[threading.get_ident()] -= 1
        self.resume()
        self.compiling = self.compiling and self.loading

    def on_compile(self) -> None:
        self.compiling = True

    def on_pass(self) -> None:
        if threading.get_ident() == self._owner:
            try:
                self.poll()
            except Exception as error:  # numba would take it for a fault in the kernel.
                raise Interrupt(StopReason.FAILED) from error

    def _tick(self) -> None:
        while not self._ended.wait(POLL_SECONDS):
            self.due[0] = 1
