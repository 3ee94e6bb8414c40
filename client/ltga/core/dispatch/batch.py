"""What an evaluator is given, and how it can go wrong."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ltga.core.evaluator import Answer, Answers
from ltga.core.text import one_line
from ltga.core.variables import Variables

BLAME_LIMIT = 15  # a candidate that has gathered this much is failed


class Blame(IntEnum):
    """How much a fault counts against the candidates that were being evaluated."""

    NONE = 0  # the evaluator broke the protocol
    LOST = 3  # it vanished or was killed: five tries
    CRASHED = 5  # it broke down by itself: three tries
    LATE = 8  # it was silent past the deadline: two tries


class Fault(Exception):
    """An evaluator gave no answer to a batch, which may be tried again."""

    def __init__(self, text: str, blame: Blame = Blame.CRASHED) -> None:
        super().__init__(one_line(text))
        self.blame = blame


@dataclass(frozen=True, eq=False)
class Batch:
    ids: NDArray[np.int64]
    candidates: NDArray[np.uint8]
    variables: Variables
    timeout: float | None = None  # for each evaluation
    objectives: tuple[str, ...] = ()  # their names, if there are several

    def in_terms_of(self, variables: Variables) -> "Batch":
        """The same values, as solutions of other variables."""
        named = (self.variables.values_of(row) or {} for row in self.candidates.tolist())
        rows = np.array(list(map(variables.solution_of, named)))
        return replace(self, candidates=rows, variables=variables)


def failed(ids: NDArray[np.int64], text: str) -> Answers:
    return Answers.of(ids, [Answer.failure(text)] * len(ids))


def too_slow(timeout: float) -> str:
    return f"timed out: no answer within {timeout:g} s"


def overrun(batch: Batch) -> Answers:
    """Fails a lone candidate. Of several, raises a Fault, so that each is tried again alone."""
    text = too_slow(batch.timeout or 0)
    if len(batch.ids) > 1:
        raise Fault(text, Blame.LOST)
    return failed(batch.ids, text)
