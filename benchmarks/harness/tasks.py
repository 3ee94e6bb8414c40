"""The functions of the small-budget comparison, all maximized."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import ioh
import numpy as np

PBO_BITS = 100


@dataclass(frozen=True)
class Task:
    sizes: list[int]
    function: Callable[[np.ndarray], float]


class Meter:
    """A task's function, keeping every answer and the time spent inside it."""

    def __init__(self, task: Task) -> None:
        self.sizes = task.sizes
        self.answers: list[float] = []
        self.seconds = 0.0
        self._function = task.function

    def __call__(self, solution: np.ndarray) -> float:
        began = time.perf_counter()
        answer = self._function(np.asarray(solution))
        self.answers.append(answer)
        self.seconds += time.perf_counter() - began
        return answer


def _pbo(number: int) -> Callable[[int], Task]:
    def disguised(seed: int) -> Task:
        problem = ioh.get_problem(number, 1, PBO_BITS, ioh.ProblemClass.PBO)
        # Its own stream, or an optimizer with the same seed could start from the shift itself.
        rng = np.random.default_rng([number, seed])
        order, shift = rng.permutation(PBO_BITS), rng.integers(2, size=PBO_BITS)
        return Task([2] * PBO_BITS, lambda bits: problem(bits[order] ^ shift))

    return disguised


# Each makes its task from a seed.
TASKS: dict[str, Callable[[int], Task]] = {
    name: _pbo(number) for number, name in ioh.ProblemClass.PBO.problems.items()
}
