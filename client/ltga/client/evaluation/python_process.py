"""A Python function in a process of its own, where it can crash, hang or fork and harm nothing."""

import select
import socket
import subprocess
import sys
from multiprocessing.connection import Connection

import msgspec

from ltga.client.evaluation.child import POLL_SECONDS, Child, Supervisor
from ltga.core.dispatch.batch import Batch, Blame, Fault, overrun
from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer, Answers
from ltga.core.polling import ready
from ltga.core.variables import Variables


class _Running(Child):
    def __init__(self, name: str, batch: bool) -> None:
        ours, theirs = socket.socketpair()
        self._connection = Connection(ours.detach())
        self._variables: Variables | None = None
        self._loaded = False
        with theirs:
            number = theirs.fileno()
            arguments = [name, str(int(batch)), str(number)]
            # -P: the user's folder joins the path only once ltga's own imports are done.
            command = [sys.executable, "-P", "-m", "ltga.core.function_host", *arguments]
            super().__init__(command, name, stdin=subprocess.DEVNULL, pass_fds=[number])

    def hang_up(self) -> None:
        self._connection.close()

    release = hang_up

    def wait_until_loaded(self) -> None:
        if not self._loaded and (refusal := self._receive(None).decode()):
            raise SpecError(refusal)
        self._loaded = True

    def evaluate(self, batch: Batch) -> Answers:
        news = None if batch.variables is self._variables else batch.variables
        self._variables = batch.variables
        try:
            self._connection.send((news, batch.objectives, batch.candidates.tobytes()))
        except OSError:
            raise self.death() from None
        answers = msgspec.msgpack.decode(self._receive(batch.timeout), type=list[Answer])
        return Answers.of(batch.ids, answers)

    def _receive(self, timeout: float | None) -> bytes:
        left = timeout or float("inf")
        # What the function has forked may hold the connection open after a crash.
        while not ready(self._connection.fileno(), select.POLLIN, min(left, POLL_SECONDS)):
            if self.ended:
                raise self.death()
            if (left := left - POLL_SECONDS) <= 0:
                raise TimeoutError
        try:
            return self._connection.recv_bytes()
        except (EOFError, OSError):
            raise self.death() from None


class PythonProcess(Supervisor[_Running]):
    def __init__(self, name: str, batch: bool) -> None:
        self._name = name
        self._batch = batch
        super().__init__()

    def _start(self) -> _Running:
        return _Running(self._name, self._batch)

    def wait_until_ready(self) -> None:
        with self._living_child() as child:
            try:
                child.wait_until_loaded()
            except Fault as fault:
                if fault.blame is Blame.CRASHED:
                    raise SpecError(f"while it was being imported, {fault}") from None

    def evaluate(self, batch: Batch) -> Answers:
        with self._living_child() as child:
            child.wait_until_loaded()
            try:
                return child.evaluate(batch)
            except TimeoutError:
                child.kill()
        return overrun(batch)
