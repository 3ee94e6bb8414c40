"""Where an external objective's answers come from: a function in this process, or evaluators."""

from collections.abc import Callable, Sequence

import numpy as np

from ltga.core.evaluator import Answer, Evaluator
from ltga.core.function import UserFunction
from ltga.engine.accounts.clock import POLL_SECONDS, Clock

Arrival = tuple[int, Answer]
FIRST_CHECK_ID = 2**52  # Ids from here on check the objective, and are no part of the search.


class Source:
    def __init__(self, objective: UserFunction | Evaluator, clock: Clock) -> None:
        self._objective, self._clock = objective, clock
        self.function = objective if isinstance(objective, UserFunction) else None
        self.on_arrival: Callable[[list[Arrival]], None] = lambda arrivals: None
        self._checks: list[Answer | None] = []

    def submit(self, ids: Sequence[int], candidates: Sequence[bytes]) -> None:
        """A function has answered when this returns."""
        rows = np.frombuffer(bytearray().join(candidates), np.uint8).reshape(len(ids), -1)
        if isinstance(self._objective, UserFunction):
            self._deliver(self._objective.evaluate(np.array(ids), rows).one_by_one())
        else:
            self._objective.submit(np.array(ids), rows)

    def collect(self) -> None:
        """Waits a moment for answers."""
        if not isinstance(self._objective, UserFunction):
            batches = self._objective.collect(POLL_SECONDS)
            self._deliver([arrival for batch in batches for arrival in batch.one_by_one()])
        self._clock.poll()

    def check(self, candidates: Sequence[bytes]) -> list[Answer]:
        """Evaluates them afresh, and waits for that."""
        first = len(self._checks)
        self._checks += [None] * len(candidates)
        self._clock.poll()
        self.submit(range(FIRST_CHECK_ID + first, FIRST_CHECK_ID + len(self._checks)), candidates)
        while None in self._checks[first:]:
            self.collect()
        return list(filter(None, self._checks[first:]))

    def _deliver(self, arrivals: list[Arrival]) -> None:
        if self._checks:
            for id_, answer in arrivals:
                if id_ >= FIRST_CHECK_ID:
                    self._checks[id_ - FIRST_CHECK_ID] = answer
            arrivals = [arrival for arrival in arrivals if arrival[0] < FIRST_CHECK_ID]
        if arrivals:
            self.on_arrival(arrivals)
