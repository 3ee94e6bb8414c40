"""The pieces of work that go to a worker. Each is plain data, and its answer depends on no more."""

import hashlib
import time
from dataclasses import replace
from typing import Any

import msgspec

from ltga.core.errors import LtgaError
from ltga.core.parameter import Scalar
from ltga.core.settings import DEFAULT_ALGORITHM
from ltga.core.update import Merge
from ltga.engine import (
    Problem,
    Result,
    Settings,
    StopReason,
    algorithms_with,
    load_problem,
    run,
    warm_up,
)
from ltga.experiments.bisection import smallest_population
from ltga.experiments.optima import exact_optimum


class Case(msgspec.Struct, frozen=True):
    """One instance of a problem."""

    plugin: str
    parameters: dict[str, Scalar]

    def load(self) -> Problem:
        return load_problem(self.plugin, None, **self.parameters)

    def seed(self, *more: int | None) -> int:
        """The same for every method, and unrelated between instances, populations and runs."""
        digest = hashlib.sha256(msgspec.json.encode([self, more], order="sorted")).digest()
        return int.from_bytes(digest[:6])


class Run(msgspec.Struct, frozen=True):
    seed: int
    population: int | None
    success: bool
    best_fitness: float | None
    evaluations: int
    local_search_steps: int
    generations: int
    cpu_seconds: float


class LastTree(msgspec.Struct, frozen=True):
    tree: list[Merge]
    names: list[str]  # of the variables, or their positions
    generations: int


class Optimum(msgspec.Struct, frozen=True, tag=True):
    case: Case

    def __call__(self) -> float:
        return exact_optimum(self.case.load())


class Example(msgspec.Struct, frozen=True, tag=True):
    """A run, for the sake of its last linkage tree."""

    case: Case
    settings: dict[str, Any]

    def __call__(self) -> LastTree:
        problem = self.case.load()
        settings = {"seed": self.case.seed(), **self.settings, "report_tree": True}
        result = _finish(problem, Settings.from_keywords(**settings))
        if not result.tree:
            raise LtgaError(f"a run on {self.case.plugin} ended before it had a linkage tree")
        names = problem.variables.plain_names or map(str, range(len(problem.variables)))
        return LastTree(result.tree, list(names), result.generations)


class Trial(msgspec.Struct, frozen=True, tag=True):
    """Runs of one method on one instance. With `max_population`, at the smallest that will do."""

    case: Case
    settings: dict[str, Any]
    runs: int
    max_population: int | None
    optimum: float

    def __call__(self) -> list[Run]:
        problem = self.case.load()
        settings = Settings.from_keywords(**self.settings, target=self.optimum)
        _load_kernels(problem, settings)
        if self.max_population is None:
            return [self._run(problem, settings, number) for number in range(self.runs)]
        tried: dict[int, list[Run]] = {}

        def is_enough(population: int) -> bool:
            runs = tried[population] = []
            for number in range(self.runs):
                runs.append(self._run(problem, replace(settings, population=population), number))
                if not runs[-1].success:
                    return False
            return True

        return tried[smallest_population(is_enough, self.max_population) or self.max_population]

    def _run(self, problem: Problem, settings: Settings, number: int) -> Run:
        population = settings.population
        seeded = replace(settings, seed=self.case.seed(population, number))
        began = time.thread_time()
        result = _finish(problem, seeded)
        seconds = time.thread_time() - began
        return Run(
            seed=result.seed,
            population=population,
            success=result.stop_reason is StopReason.TARGET,
            best_fitness=result.best_fitness,
            # The papers count local search apart, and each child as one whole evaluation.
            evaluations=population + result.recombinations if population else result.evaluations,
            local_search_steps=result.local_search_steps,
            generations=result.generations,
            cpu_seconds=seconds,
        )


def _load_kernels(problem: Problem, settings: Settings) -> None:
    """So that no timed run compiles any."""
    if settings.algorithm == DEFAULT_ALGORITHM:
        warm_up()
    population = 16 if settings.algorithm in algorithms_with("population") else None
    _finish(
        problem, replace(settings, seed=0, population=population, target=None, max_generations=2)
    )


def _finish(problem: Problem, settings: Settings) -> Result:
    result = run(problem, settings)
    if result.stop_reason is StopReason.CANCELLED:  # It must not be kept as a failure.
        raise KeyboardInterrupt
    return result
