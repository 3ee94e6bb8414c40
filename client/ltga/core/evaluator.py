"""Where candidates go when their fitness is not compiled into the search."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

# Lanes wait for each other, so it takes several to keep one evaluator busy.
LANES_PER_EVALUATOR = 3
BATCH_PARALLELISM = 16  # the default, wherever candidates can be evaluated side by side

Answer = tuple[float, float, str]  # the fitness, the violation, and why it failed


@dataclass(frozen=True, eq=False)
class Answers:
    """Fitness in the user's own direction. A value that is not finite is a failed evaluation."""

    ids: NDArray[np.int64]
    values: NDArray[np.float64]
    violations: NDArray[np.float64]
    errors: dict[int, str] = field(default_factory=dict)  # by id

    @classmethod
    def of(cls, ids: NDArray[np.int64], answers: Iterable[Answer]) -> "Answers":
        values, violations, texts = zip(*answers, strict=True)
        errors = {id_: text for id_, text in zip(ids.tolist(), texts, strict=True) if text}
        return cls(ids, np.array(values), np.array(violations), errors)

    def one_by_one(self) -> list[tuple[int, Answer]]:
        columns = self.ids.tolist(), self.values.tolist(), self.violations.tolist()
        return [
            (id_, (value, violation, self.errors.get(id_, "")))
            for id_, value, violation in zip(*columns, strict=True)
        ]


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
