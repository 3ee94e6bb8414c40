"""The functions of the small-budget comparison, all maximized."""

import runpy
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import ioh
import numpy as np

from ltga.core.variables import Variables
from ltga.core.variables_file import as_variables

PBO_BITS = 100
EXAMPLES = Path(__file__).parents[2] / "examples"
BROKEN_RULE = 1e6  # more than any throughput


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


@cache
def _feature_selection() -> Task:
    example = runpy.run_path(str(EXAMPLES / "feature_selection.py"))
    return _named_task(as_variables(example["VARIABLES"]), example["score"])


@cache
def _configuration() -> Task:
    """Its constraints are a penalty, since that is all that the peers take."""
    example = runpy.run_path(str(EXAMPLES / "configuration/score.py"))

    def score(options: dict) -> float:
        return example["throughput"](options) - BROKEN_RULE * example["broken_rules"](options)

    return _named_task(as_variables(EXAMPLES / "configuration/options.toml"), score)


def _named_task(variables: Variables, score: Callable[[dict], float]) -> Task:
    # Only to shorten the benchmark: a repeated candidate still counts as an evaluation.
    remembered = cache(lambda positions: score(variables.values_of(positions)))
    return Task(variables.sizes.tolist(), lambda x: remembered(x.astype(np.uint8).tobytes()))


# Each makes its task from a seed.
TASKS: dict[str, Callable[[int], Task]] = {
    **{name: _pbo(number) for number, name in ioh.ProblemClass.PBO.problems.items()},
    "configuration": lambda seed: _configuration(),
    "feature-selection": lambda seed: _feature_selection(),
}
