"""How long an evaluator stays: for a number of evaluations, or until it has been idle."""

import math
import threading


class Allowance:
    """Shared by the evaluator's workers. Once it is over, it stays so."""

    def __init__(self, evaluations: int | None = None, idle_seconds: float | None = None) -> None:
        self.used = 0
        self._most = evaluations or math.inf
        self._idle_seconds = idle_seconds or math.inf
        self._busy = 0
        self._idle_since: float | None = None
        self._lock = threading.Lock()

    @property
    def is_spent(self) -> bool:
        return self.used >= self._most

    def begin(self, count: int) -> bool:
        """Whether a batch of this many may be evaluated. If so, `end` must follow."""
        with self._lock:
            if self.used + count > self._most:
                return False
            self.used += count
            self._busy += 1
            self._idle_since = None
            return True

    def end(self) -> None:
        with self._lock:
            self._busy -= 1

    def is_over(self, now: float) -> bool:
        """Ask often: idleness counts from the first time that this finds it."""
        with self._lock:
            if self._busy:
                return False
            if self._idle_since is None:
                self._idle_since = now
            if now - self._idle_since >= self._idle_seconds:
                self._most = self.used
            return self.is_spent
