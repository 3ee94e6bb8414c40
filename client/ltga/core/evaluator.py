"""Where candidates go when their fitness is not compiled into the search."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

from ltga.core.objectives import Fitness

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
    others: tuple[float, ...] = ()  # the objectives after the first, which is `value`

    @classmethod
    def of(cls, values: Sequence[float], violation: float = 0.0, extras: str = "") -> "Answer":
        """From a value for each objective. One that is not finite fails the whole."""
        for value in values:
            if not math.isfinite(value):
                return cls(value, violation, "", extras)
        return cls(values[0], violation, "", extras, 0.0, tuple(values[1:]))

    @classmethod
    def failure(cls, error: str, extras: str = "") -> "Answer":
        return cls(math.nan, 0.0, error.encode(errors="backslashreplace").decode(), extras)

    @property
    def has_failed(self) -> bool:
        return not (math.isfinite(self.value) and math.isfinite(self.violation))

    @property
    def is_feasible(self) -> bool:
        return self.violation <= 0 and not self.has_failed

    @property
    def values(self) -> tuple[float, ...]:
        return self.value, *self.others

    @property
    def fitness(self) -> Fitness:
        """As users see it."""
        return self.values if self.others else self.value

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
    others: NDArray[np.float64] | None = None  # a column for each objective after the first

    @classmethod
    def of_matrix(
        cls, ids: NDArray[np.int64], values: NDArray[np.float64], violations: NDArray[np.float64]
    ) -> "Answers":
        """With a column for each objective. A value that is not finite fails its row."""
        first = values[np.arange(len(ids)), np.isfinite(values).argmin(axis=1)]
        return cls(ids, first, violations, others=values[:, 1:])

    @classmethod
    def of(cls, ids: NDArray[np.int64], answers: Iterable[Answer]) -> "Answers":
        each = dict(zip(ids.tolist(), answers, strict=True))
        numbers = [(answer.value, answer.violation, answer.duration) for answer in each.values()]
        values, violations, durations = np.array(numbers, np.float64).T
        errors = {id_: answer.error for id_, answer in each.items() if answer.error}
        extras = {id_: answer.extras for id_, answer in each.items() if answer.extras}
        others = None
        if missing := (math.nan,) * max(len(answer.others) for answer in each.values()):
            others = np.array([answer.others or missing for answer in each.values()])
        timed = durations if durations.any() else None
        return cls(ids, values, violations, errors, extras, timed, others)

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
        if self.others is None:
            return list(map(Answer, *numbers, errors, extras, durations))
        rows = zip(numbers[0], self.others.tolist(), strict=True)
        others = [tuple(row) if math.isfinite(first) else () for first, row in rows]
        return list(map(Answer, *numbers, errors, extras, durations, others))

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
