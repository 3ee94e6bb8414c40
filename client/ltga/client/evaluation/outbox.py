"""What an evaluator has yet to send on its stream."""

from collections.abc import Iterator
from queue import Empty, SimpleQueue

from ltga.v1 import evaluator_pb2 as api


class Outbox(SimpleQueue[api.JoinRequest | None]):
    """A stream's requests, until None. An empty one breaks a silence that a proxy would cut."""

    has_said_goodbye = False
    _seconds: float | None = None

    def beat_every(self, seconds: float) -> None:
        self._seconds = seconds
        self.put(api.JoinRequest())  # which also ends the wait that has no timeout

    def say_goodbye(self) -> None:
        self.has_said_goodbye = True
        self.put(api.JoinRequest(goodbye=api.Goodbye()))

    def with_heartbeats(self) -> Iterator[api.JoinRequest]:
        while True:
            try:
                request = self.get(timeout=self._seconds)
            except Empty:
                request = api.JoinRequest()
            if request is None:
                return
            yield request
