"""Where candidates go when their fitness is not compiled into the search."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Answers:
    """Fitness in the user's own direction. A value that is not finite is a failed evaluation."""

    ids: NDArray[np.int64]
    values: NDArray[np.float64]
    violations: NDArray[np.float64]
    errors: dict[int, str] = field(default_factory=dict)  # by id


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
