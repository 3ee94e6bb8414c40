"""Tells an objective that is down from one that raises errors for some candidates."""

import math

from ltga.core.errors import LtgaError
from ltga.core.trials.entry import Entry
from ltga.engine.accounts.ledger import FIRST_FAILURES

CHANCE = 1e-6  # A streak is suspect once the run's own rate of errors makes it this unlikely.


class OutageError(LtgaError):
    def __init__(self, streak: "ErrorStreak", cause: str) -> None:
        super().__init__(
            f"the objective seems to be down: {streak.length} evaluations in a row failed, even of "
            f"a candidate that had worked: {cause}"
        )
        self.first_id = streak.first_id


class ErrorStreak:
    """A search stays in one region for long, so even a suspect streak proves nothing.

    What does is that the `witness`, a candidate that had an answer before, has none now.
    """

    def __init__(self) -> None:
        self.witness: bytes | None = None
        self.length = self.first_id = 0
        self._shortest = FIRST_FAILURES
        self._answers = self._errors = 0  # before the streak

    def note(self, entry: Entry) -> None:
        if entry.answer.error:
            self.first_id = self.first_id if self.length else entry.id
            self.length += 1
        else:
            if self.length:
                if self.is_suspect:  # It was no outage, so it takes twice as many to ask again.
                    self._shortest = 2 * self.length
                self._errors, self.length = self._errors + self.length, 0
            self.witness = entry.candidate
            self._answers += 1

    @property
    def is_suspect(self) -> bool:
        rate = (self._errors + 1) / (self._errors + self._answers + 2)
        return self.length >= max(self._shortest, math.log(CHANCE, rate))
