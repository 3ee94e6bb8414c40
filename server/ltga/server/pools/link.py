"""The socket between a run's process and its pool: candidates one way, answers and notices back."""

import asyncio
import select
import socket
import time
from typing import cast

import numpy as np
from numpy.typing import NDArray

from ltga.core.dispatch.dispatcher import Dispatcher
from ltga.core.dispatch.job import Job
from ltga.core.errors import LtgaError
from ltga.core.evaluator import Answers
from ltga.core.polling import ready
from ltga.core.settings import Settings
from ltga.core.variables import Variables
from ltga.server.frames import frame, take_frames

SERVER_GONE = "the run lost its line to the server's evaluators"


class PoolEvaluator:
    """The run's end: an `Evaluator`."""

    def __init__(self, sock: socket.socket) -> None:
        self._socket = sock
        self._received = bytearray()
        self._notice = ""

    def submit(self, ids: NDArray[np.int64], candidates: NDArray[np.uint8]) -> None:
        try:
            self._socket.sendall(frame((ids.tobytes(), candidates.tobytes())))
        except OSError:
            raise LtgaError(SERVER_GONE) from None

    def collect(self, timeout: float) -> list[Answers]:
        end = time.monotonic() + timeout
        answers: list[Answers] = []
        while not answers and ready(self._socket.fileno(), select.POLLIN, end - time.monotonic()):
            self._received += self._receive()
            for message in take_frames(self._received):
                if isinstance(message, str):
                    self._notice = message
                    continue
                ids, numbers, errors, extras = message
                ids = np.frombuffer(ids, np.int64)
                columns = np.frombuffer(numbers).reshape(-1, len(ids))
                values, violations, durations = columns[:3]
                others = columns[3:].T if len(columns) > 3 else None
                answers.append(Answers(ids, values, violations, errors, extras, durations, others))
        return answers

    def notice(self) -> str:
        return self._notice

    def _receive(self) -> bytes:
        try:
            chunk = self._socket.recv(2**16)
        except OSError:
            chunk = b""
        if not chunk:
            raise LtgaError(SERVER_GONE)
        return chunk


class RunLink(asyncio.Protocol):
    """The server's end. What it buffers is bounded by the run's parallelism."""

    def __init__(
        self, dispatcher: Dispatcher, owner: str, variables: Variables, settings: Settings
    ) -> None:
        timeout, objectives = settings.evaluation_timeout, settings.objectives.names
        self.job = Job(variables, self._deliver, timeout, settings.parallelism, objectives, owner)
        self._dispatcher = dispatcher
        self._received = bytearray()
        self._notice = ""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._received += data
        for ids, rows in take_frames(self._received):
            candidates = np.frombuffer(rows, np.uint8).reshape(-1, self.job.variables.width)
            self._dispatcher.submit(self.job, np.frombuffer(ids, np.int64), candidates)
        self._dispatcher.dispatch(time.monotonic())

    def tell(self, notice: str) -> None:
        if notice != self._notice:
            self._notice = notice
            self._send(notice)

    def _deliver(self, answers: Answers) -> None:
        durations = np.zeros(len(answers.ids)) if answers.durations is None else answers.durations
        numbers = answers.values.tobytes() + answers.violations.tobytes() + durations.tobytes()
        if answers.others is not None:
            numbers += answers.others.T.tobytes()
        self._send((answers.ids.tobytes(), numbers, answers.errors, answers.extras))

    def _send(self, message: object) -> None:
        if not self._transport.is_closing():
            self._transport.write(frame(message))
