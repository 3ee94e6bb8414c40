"""The run's clock, and the polls at which time, cancellation and timed updates take effect."""

import threading
import time
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numba.core import event

from ltga.core.result import StopReason
from ltga.engine.kernels.pulse import Pulse

POLL_SECONDS = 0.01
_EVENTS = ("numba:compiler_lock", "numba:compile", "numba:run_pass")


class Interrupt(BaseException):
    """Ends a run at once, from any thread, wherever its lanes are."""

    def __init__(self, reason: StopReason) -> None:
        self.reason = reason


class Watch:
    """The clock stands still while numba compiles or loads a kernel."""

    def __init__(self, cancelled: Callable[[], bool] | None = None) -> None:
        self.on_poll: Callable[[], None] | None = None  # Without it, nothing is polled.
        self.compiling = False
        self.due = bytearray(1)
        self._listener = self.poll  # Kernels hold its id(), so it must stay alive.
        self.pulse = Pulse(np.frombuffer(self.due, np.uint8), id(self._listener))
        self._cancelled = cancelled
        self._origin = time.perf_counter()
        self._paused_at = 0.0
        self._pauses = 0
        self._is_halted = False
        self._loading: dict[int, int] = {}  # depth of numba's lock, by thread
        self._owner = threading.get_ident()
        self._polling, self._pausing = threading.Lock(), threading.Lock()
        self._ended = threading.Event()

    def __enter__(self) -> Self:
        self.adopt_thread()
        threading.Thread(target=self._tick, name="ltga-watch", daemon=True).start()
        return self

    def __exit__(self, *raised: object) -> None:
        self._ended.set()
        _relay.watches.remove(self)

    def adopt_thread(self) -> None:
        """What numba does on the calling thread is this run's from now on."""
        _relay.watches.append(self)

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

    def on_start(self, happening: Any) -> None:
        thread = threading.get_ident()
        if happening.kind == "numba:compiler_lock":
            self._loading[thread] = self._loading.get(thread, 0) + 1
            self.pause()
        elif happening.kind == "numba:compile":
            self.compiling = True
        elif thread == self._owner:
            try:
                self.poll()
            except Exception as error:  # numba would take it for a fault in the kernel.
                raise Interrupt(StopReason.FAILED) from error

    def on_end(self, happening: Any) -> None:
        thread = threading.get_ident()
        if happening.kind == "numba:compiler_lock":
            self._loading[thread] -= 1
            self.resume()
            self.compiling = self.compiling and self.loading

    def _tick(self) -> None:
        while not self._ended.wait(POLL_SECONDS):
            self.due[0] = 1


class _Relay(event.Listener, threading.local):  # type: ignore[misc]
    """numba tells its listeners of every thread; this passes each event to that thread's runs."""

    def __init__(self) -> None:
        self.watches: list[Watch] = []

    def on_start(self, happening: Any) -> None:
        for watch in self.watches:
            watch.on_start(happening)

    def on_end(self, happening: Any) -> None:
        for watch in self.watches:
            watch.on_end(happening)


_relay = _Relay()
for _kind in _EVENTS:
    event.register(_kind, _relay)
