"""Evaluators that dial in to a pool, each on a thread, and come back when they lose the server."""

import contextlib
import logging
import random
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, Self

import grpc

from ltga.client.connection import HEARTBEAT
from ltga.client.endpoint import Endpoint
from ltga.client.errors import error_from
from ltga.client.evaluation.allowance import Allowance
from ltga.client.evaluation.backend import Backend, close_all
from ltga.client.evaluation.outbox import Outbox
from ltga.client.evaluation.wire import JOINED, read_batch, write_outcome
from ltga.core.dispatch.batch import Fault
from ltga.core.evaluator import Answers
from ltga.core.text import one_line
from ltga.v1 import evaluator_pb2 as api
from ltga.v1.evaluator_pb2_grpc import PoolServiceStub

FIRST_DELAY = 0.05
LONGEST_DELAY = 2.0
CLOSING_SECONDS = 1.0  # a function of this process cannot be stopped, and may never return
CHECK_SECONDS = 0.1
GOODBYE_SECONDS = 60.0  # for the last answers to reach a server that may be frozen
REPEAT_SECONDS = 10.0
UNDELIVERED = 256  # answers that are kept for the server to ask again
REFUSALS = (
    grpc.StatusCode.UNAUTHENTICATED,
    grpc.StatusCode.PERMISSION_DENIED,
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.FAILED_PRECONDITION,
)

_logger = logging.getLogger("ltga.evaluation")


class PoolEvaluators:
    """A context manager. If it meets what trying again cannot mend, `check` raises that.

    `count` may be a function, which `check` asks again, for evaluators that grow in number.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        pool: str,
        make_backend: Callable[[], Backend],
        count: int | Callable[[], int],
        program: str = "",
        allowance: Allowance | None = None,
        own_runs_only: bool = False,
    ) -> None:
        self._error: BaseException | None = None
        self._endpoint = endpoint
        self._pool = pool
        self._make_backend = make_backend
        self._count = count if callable(count) else lambda: count
        self._members: list[tuple[Backend, threading.Thread]] = []
        self._hello = api.Hello(pool=pool, program=program, own_runs_only=own_runs_only)
        self._allowance = allowance or Allowance()
        self._outboxes: set[Outbox] = set()
        self._has_joined = False
        self._link_error: Exception | None = None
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
        self._join_threads(CLOSING_SECONDS)

    def check(self, wait: float = 0.0) -> None:
        if not self._stopping.wait(wait):
            self._grow()
            self._start_threads()
        elif self._error:
            raise self._error

    def serve(self) -> None:
        """Until the allowance is over. The server gets every answer before this returns."""
        while not (self._has_joined or self._link_error):
            self.check(CHECK_SECONDS)
        while not self._allowance.is_over(time.monotonic()):
            self.check(CHECK_SECONDS)
        for outbox in self._outboxes.copy():
            outbox.say_goodbye()
        self._join_threads(GOODBYE_SECONDS)
        self.check()
        if self._link_error and not self._has_joined:
            raise self._link_error

    def _join_threads(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        for _, thread in self._members:
            if thread.is_alive():
                thread.join(max(0.0, end - time.monotonic()))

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
            while not (self._stopping.is_set() or self._allowance.is_spent):
                delay = FIRST_DELAY if self._attend(backend) else min(2 * delay, LONGEST_DELAY)
                self._stopping.wait(delay * random.uniform(0.5, 1))
        except Exception as error:
            if not self._stopping.is_set():
                self._error = error
                self._stopping.set()

    def _attend(self, backend: Backend) -> bool:
        """Works for as long as one stream lasts, and tells whether the server accepted it."""
        self._endpoint.check_listener()
        outbox = Outbox()
        hello = api.Hello(keeps_deadline=backend.keeps_deadline)
        hello.MergeFrom(self._hello)
        outbox.put(api.JoinRequest(hello=hello))
        self._outboxes.add(outbox)
        if self._allowance.is_spent:
            outbox.say_goodbye()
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
                self._take(backend, response.batch, outbox, call)
        except grpc.RpcError:
            if outbox.has_said_goodbye:
                return joined
            self._link_error = error = error_from(call, self._endpoint.address)
            # A proxy may say UNIMPLEMENTED while the server behind it is away.
            is_wrong_server = call.code() == grpc.StatusCode.UNIMPLEMENTED and not self._has_joined
            if call.code() in REFUSALS or is_wrong_server:
                raise error from None
            self._say("link", f"{error}; trying again")
        finally:
            self._outboxes.remove(outbox)
            outbox.put(None)
            call.cancel()
        return joined

    def _take(
        self, backend: Backend, batch: api.EvaluateRequest, outbox: Outbox, call: Any
    ) -> None:
        batch_id, batch.batch_id = batch.batch_id, 0  # the rest says what work it is
        recalled = self._recall(batch)
        if outbox.has_said_goodbye or not self._allowance.begin(0 if recalled else len(batch.ids)):
            outbox.say_goodbye()  # If some allowance is left, the next stream gets them singly.
            return
        request, outcome = api.JoinRequest(), recalled or self._evaluate(backend, batch)
        write_outcome(outcome, batch_id, request.answer, len(batch.objectives))
        outbox.put(request)
        self._allowance.end()
        if isinstance(outcome, Answers) and not call.is_active():
            self._undelivered.append((batch, outcome))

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
