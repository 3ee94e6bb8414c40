"""An evaluator's child process, which may crash or hang and is then replaced."""

import abc
import contextlib
import functools
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

import psutil

from ltga.core.dispatch.batch import Blame, Fault
from ltga.core.errors import LtgaError, SpecError
from ltga.core.lifeline import kill_on_hang_up

POLL_SECONDS = 0.05
EXIT_SECONDS = 0.5  # for a child to end by itself once its input has
QUOTED_CHARACTERS = 300
FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class Child(abc.ABC):
    """Its stderr passes through to ours, and the last line of it explains a crash."""

    def __init__(
        self,
        command: Sequence[str],
        name: str,
        pass_fds: Sequence[int] = (),
        environment: Mapping[str, str] = os.environ,
        **options: Any,
    ) -> None:
        self.name = name
        self._lifeline, theirs = socket.socketpair()
        with theirs:
            try:
                self._process = subprocess.Popen(
                    command,
                    stderr=subprocess.PIPE,
                    env={**environment, "PYTHONUNBUFFERED": "1"},
                    pass_fds=[*pass_fds, theirs.fileno()],
                    # This keeps Ctrl-C from it, and lets `kill` reach all that it starts.
                    start_new_session=True,
                    **options,
                )
            except OSError as error:
                self._lifeline.close()
                raise cannot_start(command[0], error.strerror) from None
            kill_on_hang_up(theirs, self._process.pid)
        self._killed = False
        self._killing = threading.Lock()
        self._last_words = b""
        self._relay = threading.Thread(target=self._relay_stderr, daemon=True)
        self._relay.start()

    @abc.abstractmethod
    def release(self) -> None:
        """Closes our ends of its pipes."""

    @abc.abstractmethod
    def hang_up(self) -> None:
        """Tells it that no more work will come."""

    @property
    def ended(self) -> bool:
        return self._process.poll() is not None

    def wait_for_exit(self, seconds: float) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)

    def kill(self) -> None:
        """With all that it started, though `timeout` or `setsid` took some out of its group."""
        with self._killing:
            if not self._killed:
                self._killed = True
                strays = self._descendants()
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._process.pid, signal.SIGKILL)
                for stray in strays:
                    with contextlib.suppress(psutil.Error):
                        stray.kill()
                self._lifeline.close()
        self._process.wait()

    def last_words(self, lines: int = 1) -> str:
        """The end of its stderr, once it has been killed."""
        self._relay.join(EXIT_SECONDS)
        said = self._last_words.decode(errors="replace").splitlines()
        return " | ".join(list(filter(str.strip, said))[-lines:])[-QUOTED_CHARACTERS:]

    def death(self, lines: int = 1) -> Fault:
        """For a child whose output has ended."""
        self.wait_for_exit(EXIT_SECONDS)
        code = self._process.returncode
        self.kill()
        if code is None:
            how = "closed its output"
        elif code < 0:
            how = f"died of signal {-code} ({signal.strsignal(-code)})"
        else:
            how = f"exited with status {code}"
        words = f": {said}" if (said := self.last_words(lines)) else ""
        interrupted = code is not None and -code in FROM_OUTSIDE
        return Fault(f"{self.name} {how}{words}", Blame.LOST if interrupted else Blame.CRASHED)

    def _descendants(self) -> list[psutil.Process]:
        """An orphan is known by its session."""
        found = []
        if not self.ended:
            with contextlib.suppress(psutil.Error):
                found += psutil.Process(self._process.pid).children(recursive=True)
        for pid in psutil.pids():
            with contextlib.suppress(OSError, psutil.Error):
                if os.getsid(pid) == self._process.pid:
                    found.append(psutil.Process(pid))
        return found

    def _relay_stderr(self) -> None:
        assert self._process.stderr is not None
        with self._process.stderr as stderr:
            while chunk := os.read(stderr.fileno(), 2**16):
                self._last_words = (self._last_words + chunk)[-2000:]
                with contextlib.suppress(OSError, ValueError):
                    sys.stderr.write(chunk.decode(errors="replace"))
                    sys.stderr.flush()


@functools.cache
def warn_once(text: str) -> None:
    logging.getLogger("ltga.evaluation").warning("%s", text)


def cannot_start(program: str, reason: str | None) -> SpecError:
    hint = ""
    if os.path.isfile(program):  # noqa: PTH113 (Path.is_file raises on a name too long)
        hint = "; a script needs ./ before it, chmod +x, a #! line and Unix line ends"
    return SpecError(f"cannot start {program!r:.200}: {reason}{hint}")


ChildT = TypeVar("ChildT", bound=Child)


class Supervisor(abc.ABC, Generic[ChildT]):
    """A backend that keeps one child alive."""

    keeps_deadline = True

    def __init__(self) -> None:
        self._in_use = threading.Lock()
        self._replacing = threading.Lock()
        self._closed = False
        self._child = self._start()

    @abc.abstractmethod
    def _start(self) -> ChildT: ...

    def close(self) -> None:
        with self._replacing:
            if self._closed:
                return
            self._closed = True
        if not self._in_use.locked():
            self._child.hang_up()
            self._child.wait_for_exit(EXIT_SECONDS)
        self._child.kill()
        with self._in_use:
            self._child.release()

    @contextlib.contextmanager
    def _living_child(self) -> Iterator[ChildT]:
        with self._in_use:
            with self._replacing:
                if self._closed:
                    raise LtgaError("the evaluator is closed")
                if self._child.ended:
                    self._child.kill()
                    self._child.release()
                    self._child = self._start()
            yield self._child
