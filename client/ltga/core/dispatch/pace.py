"""What a run's answers so far say about how much to send at once, and how long to wait."""

import math

BATCH_SECONDS = 0.01  # long beside a round trip, short beside a person's patience
MEMORY = 0.9  # the weight that the past keeps at each answer
FIRST_PATIENCE = 10.0
LEAST_PATIENCE = 1.0
LONGEST_PROBE = 2.0


class Pace:
    def __init__(self, timeout: float | None) -> None:
        self.answered = 0
        self._longest_batch = math.inf if timeout is None else timeout / 4
        self._seconds = 0.0
        self._candidates = 0.0
        self._quickest = math.inf
        self._slowest = 0.0
        self._next_probe = 2

    def record(self, count: int, seconds: float) -> None:
        self.answered += 1
        self._seconds = MEMORY * self._seconds + max(seconds, 1e-6)
        self._candidates = MEMORY * self._candidates + count
        self._quickest = min(self._quickest, seconds)
        self._slowest = max(MEMORY * self._slowest, seconds)

    @property
    def seconds_each(self) -> float:
        return self._seconds / self._candidates if self.answered else 1.0

    @property
    def patience(self) -> float:
        """After how many seconds without an answer an evaluator may well be frozen."""
        return max(LEAST_PATIENCE, 4 * self._slowest) if self.answered else FIRST_PATIENCE

    def batch_size(self, available: int) -> int:
        if not self.answered:
            return 1
        # The quickest answer bounds the fixed cost of a call, such as a long way or a GPU's
        # set-up. Batches grow until the candidates cost as much again.
        seconds = min(max(BATCH_SECONDS, 1.9 * self._quickest), self._longest_batch)
        size = min(available, max(1, int(seconds / self.seconds_each)))
        # Single candidates cannot tell a fixed cost from a slow function; a rare pair can.
        harmless = self.seconds_each < min(LONGEST_PROBE, self._longest_batch)
        if size == 1 < available and harmless and self.answered >= self._next_probe:
            self._next_probe = 16 * self.answered
            return 2
        return size
