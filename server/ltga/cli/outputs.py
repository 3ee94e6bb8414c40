"""Several sinks as one. A closed pipe ends the run; a full disk only ends that one output."""

import contextlib

from ltga.cli.terminal import say
from ltga.core.progress import Sink
from ltga.core.update import Update


class Outputs(Sink):
    def __init__(self) -> None:
        self._sinks: dict[str, Sink] = {}
        self._closed_pipe: BrokenPipeError | None = None

    def add(self, name: str, sink: Sink) -> None:
        self._sinks[name] = sink

    def __call__(self, update: Update) -> None:
        for name, sink in list(self._sinks.items()):
            try:
                sink(update)
            except BrokenPipeError as error:
                self._closed_pipe = error
                raise
            except OSError as error:
                self._drop(name)
                with contextlib.suppress(OSError):
                    say(f"warning: no more progress goes to {name}: {error.strerror}")

    def close(self) -> None:
        for name in list(self._sinks):
            self._drop(name)
        if self._closed_pipe:  # whatever the run has made of it
            raise self._closed_pipe

    def _drop(self, name: str) -> None:
        # Each update was flushed, so a fault here has been reported, and must not cost the result.
        with contextlib.suppress(OSError):
            self._sinks.pop(name).close()
