"""Where candidates go when their fitness is not compiled into the search."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

# Lanes wait for each other, so it takes several to keep one evaluator busy.
LANES_PER_EVALUATOR = 3
BATCH_PARALLELISM = 16  # the default, wherever candidates can be evaluated side by side


class Answer(msgspec.Struct, array_like=True, gc=False):
    """The outcome of one evaluation. Logs store it by position, so a new field goes last."""

    value: float  # in the user's own direction; the evaluation failed if it is not finite
    violation: float = 0.0
    error: str = ""  # what went wrong; empty where the objective itself answered NaN
    extras: str = ""  # JSON, or empty
    duration: float = 0.0  # seconds

    @classmethod
    def failure(cls, error: str, extras: str = "") -> "Answer":
        return cls(math.nan, 0.0, error.encode(errors="backslashreplace").decode(), extras)

    @property
    def has_failed(self) -> bool:
        return not (math.isfinite(self.value) and math.isfinite(self.violation))

    @property
    def cause(self) -> str:
        """Of its failure."""
        if math.isfinite(self.value):
            return self.error or f"the violation was {self.violation}"
        return self.error or f"the fitness was {self.value}"


@dataclass(frozen=True, eq=False)
class Answers:
    """A batch's answers, as columns."""

    ids: NDArray[np.int64]
    values: NDArray[np.float64]
    violations: NDArray[np.float64]
    errors: dict[int, str] = field(default_factory=dict)  # by id
    extras: dict[int, str] = field(default_factory=dict)  # by id
    durations: NDArray[np.float64] | None = None  # None if the evaluator did not time them

    @classmethod
    def of(cls, ids: NDArray[np.int64], answers: Iterable[Answer]) -> "Answers":
        each = dict(zip(ids.tolist(), answers, strict=True))
        numbers = [(answer.value, answer.violation, answer.duration) for answer in each.values()]
        values, violations, durations = np.array(numbers, np.float64).T
        errors = {id_: answer.error for id_, answer in each.items() if answer.error}
        extras = {id_: answer.extras for id_, answer in each.items() if answer.extras}
        return cls(ids, values, violations, errors, extras, durations if durations.any() else None)

    def timed(self, seconds: float) -> "Answers":
        """With an even share each of the batch's time."""
        return replace(self, durations=np.full(len(self.ids), seconds / len(self.ids)))

    def each(self) -> list[Answer]:
        """In the order of `ids`."""
        ids = self.ids.tolist()
        errors = [self.errors.get(id_, "") for id_ in ids]
        extras = [self.extras.get(id_, "") for id_ in ids]
        durations = [0.0] * len(ids) if self.durations is None else self.durations.tolist()
        numbers = self.values.tolist(), self.violations.tolist()
        return list(map(Answer, *numbers, errors, extras, durations))

    def one_by_one(self) -> list[tuple[int, Answer]]:
        return list(zip(self.ids.tolist(), self.each(), strict=True))


class Evaluator(Protocol):
    """Called from one thread. Whoever made it closes it."""

    def submit(self, ids: NDArray[np.int64], candidates: NDArray[np.uint8]) -> None:
        """Starts on the candidates, one a row, without waiting. The arrays are its to keep."""

    def collect(self, timeout: float) -> list[Answers]:
        """What has been answered since the last call: each id once, in any order.

        Waits up to `timeout` seconds for the first. Raises LtgaError if none can ever come.
        """

    def notice(self) -> str:
        """What updates should tell the user now, or nothing."""
