"""The server's hold on one worker process."""

import asyncio
import contextlib
import logging
import multiprocessing
import os
import signal
import socket

import psutil

from ltga.core.errors import LimitError, LtgaError, SpecError
from ltga.core.result import RunError
from ltga.server.frames import HEADER, frame
from ltga.server.log import event
from ltga.server.workers import entry, protocol

# A fork beside gRPC's threads hangs, and a fresh interpreter takes most of a second.
CONTEXT = multiprocessing.get_context("forkserver")

# The last is what multiprocessing reports when the fork server itself has been killed.
_KILLED = (-signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP, 255)

_REFUSALS = {kind.__name__: kind for kind in (LimitError, SpecError, RunError, LtgaError)}


class KilledError(RunError):
    """Something outside ended the worker. Its job may well succeed in another."""


class CrowdedError(KilledError):
    """The workers together outgrew the memory. This one's job may well fit once others end."""

    def __init__(self, message: str, used: int) -> None:
        super().__init__(message)
        self.reserve = 2 * used  # for its next try, as it was still growing


class WorkerProcess:
    def __init__(self, hang_seconds: float) -> None:
        """Blocks while the process starts. Call `watch` on the loop before anything else."""
        pairs = [socket.socketpair() for _ in range(3)]
        self._control, self._handover, self._lifeline = (ours for ours, _ in pairs)
        self._process = CONTEXT.Process(target=entry.main, args=[theirs for _, theirs in pairs])
        self._process.start()
        for _, theirs in pairs:
            theirs.close()
        self._control.setblocking(False)
        self._hang_seconds = hang_seconds
        self._verdict: LtgaError | None = None
        self._exited = asyncio.Event()
        assert self._process.pid is not None
        self.pid: int = self._process.pid
        self.memory_at_birth = self.memory()

    def watch(self) -> None:
        asyncio.get_running_loop().add_reader(self._process.sentinel, self._on_exit)

    @property
    def alive(self) -> bool:
        return self._verdict is None

    def memory(self) -> int:
        try:
            return psutil.Process(self.pid).memory_info().rss
        except psutil.Error:
            return 0

    def kill(self, verdict: LtgaError) -> None:
        """Whoever awaits a reply gets `verdict`, after the replies that were already sent."""
        if self._verdict is not None:
            return
        self._verdict = verdict
        with contextlib.suppress(OSError):
            os.killpg(self.pid, signal.SIGKILL)
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._lifeline.close()

    async def close(self) -> None:
        self.kill(KilledError("the run's process was stopped"))
        await self._exited.wait()
        self._control.close()
        self._handover.close()

    def hand_over(self, connection: socket.socket) -> None:
        with contextlib.suppress(ConnectionError):  # the next reply tells of a dead worker
            socket.send_fds(self._handover, [b"."], [connection.fileno()])

    def tell(self, request: protocol.Stop | protocol.Unload) -> None:
        with contextlib.suppress(ConnectionError):
            self._control.sendall(frame(request))

    async def send(self, request: protocol.Request) -> None:
        with contextlib.suppress(ConnectionError), self._patience():
            await asyncio.get_running_loop().sock_sendall(self._control, frame(request))

    async def receive(self, keeps_own_time: bool = False) -> protocol.Reply:
        with contextlib.nullcontext() if keeps_own_time else self._patience():
            (size,) = HEADER.unpack(await self._read(HEADER.size))
            reply: protocol.Reply = protocol.decode_reply(await self._read(size))
        if not isinstance(reply, protocol.Refusal):
            return reply
        if reply.trace:
            event("worker error", level=logging.ERROR, pid=self.pid, trace=reply.trace)
        raise _REFUSALS[reply.kind](reply.message)

    def _patience(self) -> contextlib.ExitStack:
        verdict = RunError(
            f"the plugin hung: no sign of life for {self._hang_seconds:g} s "
            "(the server's --hang-seconds)"
        )
        timer = asyncio.get_running_loop().call_later(self._hang_seconds, self.kill, verdict)
        stack = contextlib.ExitStack()
        stack.callback(timer.cancel)
        return stack

    async def _read(self, size: int) -> bytearray:
        buffer = bytearray(size)
        rest = memoryview(buffer)
        while rest:
            count = 0
            with contextlib.suppress(ConnectionError):
                count = await asyncio.get_running_loop().sock_recv_into(self._control, rest)
            if not count:
                await self._exited.wait()
                assert self._verdict is not None
                raise self._verdict
            rest = rest[count:]
        return buffer

    def _on_exit(self) -> None:
        asyncio.get_running_loop().remove_reader(self._process.sentinel)
        self.kill(_cause_of_death(self._process.exitcode or 0))
        self._exited.set()


def _cause_of_death(code: int) -> RunError:
    if code in _KILLED:
        return KilledError("the run's process keeps being killed, perhaps for want of memory")
    if code < 0:
        return RunError(f"the plugin crashed: {signal.strsignal(-code)} (signal {-code})")
    return RunError(f"the plugin ended its process, with the exit status {code}")
