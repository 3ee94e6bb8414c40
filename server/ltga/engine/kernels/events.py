"""Hearing when numba loads or compiles, on the calling thread only."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from numba.core import event


class CompilerListener:
    def on_lock(self) -> None:
        """numba begins to load or compile. Calls nest, and each has its `on_unlock`."""

    def on_unlock(self) -> None:
        pass

    def on_compile(self) -> None:
        """What it needs is in no cache."""

    def on_pass(self) -> None:
        """One of the many short steps of a compilation begins."""


@contextmanager
def listening(listener: CompilerListener) -> Iterator[None]:
    _relay.join(listener)
    try:
        yield
    finally:
        _relay.leave(listener)


class _Relay(event.Listener):  # type: ignore[misc]
    """numba tells its listeners of every thread, and skips one if their list changes meanwhile."""

    def __init__(self) -> None:
        self._by_thread: dict[int, list[CompilerListener]] = {}
        self._lock, self._installed = threading.Lock(), ExitStack()

    def join(self, listener: CompilerListener) -> None:
        with self._lock:
            if not self._by_thread:
                for kind in ("numba:compiler_lock", "numba:compile", "numba:run_pass"):
                    self._installed.enter_context(event.install_listener(kind, self))
            self._by_thread.setdefault(threading.get_ident(), []).append(listener)

    def leave(self, listener: CompilerListener) -> None:
        with self._lock:
            self._listeners.remove(listener)
            if not self._listeners:
                del self._by_thread[threading.get_ident()]
            if not self._by_thread:
                self._installed.close()

    @property
    def _listeners(self) -> list[CompilerListener]:
        return self._by_thread.get(threading.get_ident(), [])

    def on_start(self, happening: Any) -> None:
        for listener in self._listeners:
            if happening.kind == "numba:compiler_lock":
                listener.on_lock()
            elif happening.kind == "numba:compile":
                listener.on_compile()
            else:
                listener.on_pass()

    def on_end(self, happening: Any) -> None:
        for listener in self._listeners if happening.kind == "numba:compiler_lock" else ():
            listener.on_unlock()


_relay = _Relay()
