"""Seeing, through Linux's /proc, that a program has gone back to waiting for its input."""

import contextlib
import os
from pathlib import Path
from typing import BinaryIO, Self


class Reader:
    """A thread that has been found blocked in a read of its standard input."""

    def __init__(self, syscall: BinaryIO, reading: bytes) -> None:
        self._syscall = syscall
        self._reading = reading  # the call's number, which depends on the processor, and its fd

    @classmethod
    def find(cls, pid: int, pipe: int) -> Self | None:
        """In the process or its descendants. One that polls, as Node.js does, is never found."""
        processes = [str(pid)]
        while processes:
            with contextlib.suppress(OSError):
                for thread in Path("/proc", processes.pop(0), "task").iterdir():
                    if os.path.samestat((thread / "fd/0").stat(), os.fstat(pipe)):
                        call = (thread / "syscall").read_bytes().split()
                        if call[1:2] == [b"0x0"] and "pipe_" in (thread / "wchan").read_text():
                            return cls((thread / "syscall").open("rb", 0), call[0] + b" 0x0 ")
                    processes += (thread / "children").read_text().split()
        return None

    @property
    def waits(self) -> bool:
        try:
            return os.pread(self._syscall.fileno(), 16, 0).startswith(self._reading)
        except OSError:
            return False

    def close(self) -> None:
        self._syscall.close()
