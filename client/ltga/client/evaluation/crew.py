"""Evaluators that dial in to a pool, each on a thread, and come back when they lose the server."""

import contextlib
import logging
import random
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from typing import Self

import grpc

from ltga.client.connection import HEARTBEAT
from ltga.client.endpoint import Endpoint
from ltga.client.errors import error_from
from ltga.client.evaluation.backend import Backend, close_all
from ltga.client.evaluation.wire import JOINED, read_batch, write_outcome
from ltga.core.dispatch.batch import Fault
from ltga.core.evaluator import Answers
from ltga.core.text import one_line
from ltga.v1 import evaluator_pb2 as api
from ltga.v1.evaluator_pb2_grpc import PoolServiceStub

FIRST_DELAY = 0.05
LONGEST_DELAY = 2.0
CLOSING_SECONDS = 1.0  # a function of this process cannot be stopped, and may never return
REPEAT_SECONDS = 10.0
UNDELIVERED = 256  # answers that are kept for the server to ask again
REFUSALS = (
    grpc.StatusCode.UNAUTHENTICATED,
    grpc.StatusCode.PERMISSION_DENIED,
    grpc.StatusCode.INVALID_ARGUMENT,
)

_logger = logging.getLogger("ltga.evaluation")


class _Outbox(SimpleQueue[api.JoinRequest | None]):
    """A stream's requests, until None. An empty one breaks a silence that a proxy would cut."""

    _seconds: float | None = None

    def beat_every(self, seconds: float) -> None:
        self._seconds = seconds
        self.put(api.JoinRequest())  # which also ends the wait that has no timeout

    def with_heartbeats(self) -> Iterator[api.JoinRequest]:
        while True:
            try:
                request = self.get(timeout=self._seconds)
            except Empty:
                request = api.JoinRequest()
            if request is None:
                return
            yield request


class Crew:
    """A context manager. If it meets what trying again cannot mend, `check` raises that.

    `count` may be a function, which `check` asks again, for evaluators that grow in number.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        pool: str,
        make_backend: Callable[[], Backend],
        count: int | Callable[[], int],
    ) -> None:
        self._error: BaseException | None = None
        self._endpoint = endpoint
        self._pool = pool
        self._make_backend = make_backend
        self._count = count if callable(count) else lambda: count
        self._members: list[tuple[Backend, threading.Thread]] = []
        self._has_joined = False
        self._undelivered: deque[tuple[api.EvaluateRequest, Answers]] = deque(maxlen=UNDELIVERED)
        self._stopping = threading.Event()
        self._saying = threading.Lock()
        self._said: dict[str, tuple[str, float]] = {}

    def __enter__(self) -> Self:
        self._channel = self._endpoint.channel()
        with contextlib.ExitStack() as stack:
            stack.push(self)
            self._grow()
            self._members[0][0].wait_until_ready()
            self._start_threads()
            stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._channel.close()
        close_all([backend for backend, _ in self._members])
        end = time.monotonic() + CLOSING_SECONDS
        for _, thread in self._members:
            if thread.is_alive():
                thread.join(max(0.0, end - time.monotonic()))

    def check(self, wait: float = 0.0) -> None:
        if not self._stopping.wait(wait):
            self._grow()
            self._start_threads()
        elif self._error:
            raise self._error

    def _grow(self) -> None:
        for _ in range(self._count() - len(self._members)):
            backend = self._make_backend()
            thread = threading.Thread(target=self._work, args=[backend], daemon=True)
            self._members.append((backend, thread))

    def _start_threads(self) -> None:
        for _, thread in self._members:
            if thread.ident is None:
                thread.start()

    def _work(self, backend: Backend) -> None:
        delay = FIRST_DELAY
        try:
            if backend is not self._members[0][0]:
                backend.wait_until_ready()
            while not self._stopping.is_set():
                delay = FIRST_DELAY if self._attend(backend) else min(2 * delay, LONGEST_DELAY)
                self._stopping.wait(delay * random.uniform(0.5, 1))
        except Exception as error:
            if not self._stopping.is_set():
                self._error = error
                self._stopping.set()

    def _attend(self, backend: Backend) -> bool:
        """Works for as long as one stream lasts, and tells whether the server accepted it."""
        outbox = _Outbox()
        hello = api.Hello(pool=self._pool, keeps_deadline=backend.keeps_deadline)
        outbox.put(api.JoinRequest(hello=hello))
        stub = PoolServiceStub(self._channel)
        call = stub.Join(outbox.with_heartbeats(), metadata=self._endpoint.metadata)
        welcome = dict(call.initial_metadata() or ())
        joined = JOINED in welcome
        try:
            if HEARTBEAT in welcome:
                outbox.beat_every(float(welcome[HEARTBEAT]))
            if joined:
                self._has_joined = True
                self._say("link", f"joined the pool {self._pool!r} at {self._endpoint.address}")
            for response in call:
                request, batch = api.JoinRequest(), response.batch
                batch_id, batch.batch_id = batch.batch_id, 0  # the rest says what work it is
                outcome = self._recall(batch) or self._evaluate(backend, batch)
                write_outcome(outcome, batch_id, request.answer)
                outbox.put(request)
                if isinstance(outcome, Answers) and not call.is_active():
                    self._undelivered.append((batch, outcome))
        except grpc.RpcError:
            error = error_from(call, self._endpoint.address)
            # A proxy may say UNIMPLEMENTED while the server behind it is away.
            is_wrong_server = call.code() == grpc.StatusCode.UNIMPLEMENTED and not self._has_joined
            if call.code() in REFUSALS or is_wrong_server:
                raise error from None
            self._say("link", f"{error}; trying again")
        finally:
            outbox.put(None)
            call.cancel()
        return joined

    def _recall(self, batch: api.EvaluateRequest) -> Answers | None:
        """The answers to the same work, if its stream broke while it was being done."""
        return next((answers for work, answers in self._undelivered.copy() if work == batch), None)

    def _evaluate(self, backend: Backend, message: api.EvaluateRequest) -> Answers | Fault:
        try:
            answers = backend.evaluate(read_batch(message))
        except Fault as fault:
            self._say("fault", str(fault))
            return fault
        if answers.errors:
            self._say("failure", f"an evaluation failed: {next(iter(answers.errors.values()))}")
        return answers

    def _say(self, topic: str, text: str) -> None:
        """Of the link, each change; of the rest, a sample."""
        with self._saying:
            last, when = self._said.get(topic, ("", -REPEAT_SECONDS))
            now = time.monotonic()
            news = text != last if topic == "link" else now - when >= REPEAT_SECONDS
            if news and not self._stopping.is_set():
                self._said[topic] = text, now
                _logger.info("%s", one_line(text))
