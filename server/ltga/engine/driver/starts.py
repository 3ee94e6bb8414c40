"""Gives a search what is known before it begins, and its starts their fitness."""

from functools import partial
from typing import Any

from ltga.core.evaluator import Answer
from ltga.core.trials.entry import Entry
from ltga.engine.accounts.individual import FAILED, Individual, fitness_of
from ltga.engine.fitness.external.front_oracle import FrontOracle
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.search.lanes.lane import Lane
from ltga.engine.search.search import Search


def recall(search: Search) -> tuple[list[Individual], list[Bytes]]:
    """Fills the oracle's cache. Gives the warm starts whose fitness is taken, and the others."""
    known, unknown = [], []
    for number, start in enumerate(search.settings.warm_start, 1):
        solution = search.context.variables.solution_of(start.solution)
        if isinstance(start.fitness, tuple) and isinstance(search.oracle, FrontOracle):
            entry = Entry(-number, solution.tobytes(), Answer.of(start.fitness, start.violation))
            if not search.is_quick and search.oracle.remember_entry(entry):
                continue
        elif start.fitness is not None and search.oracle:
            fitness = fitness_of(float(start.fitness), float(start.violation), search.context.sign)
            if search.oracle.remember(stated := Individual(solution, fitness)):
                known.append(stated)
                continue
        unknown.append(solution)
    if search.oracle:
        search.oracle.refill()
    return known, unknown


def evaluate_starts(
    search: Search, known: list[Individual], unknown: list[Bytes]
) -> list[Individual]:
    """The fittest first."""
    starts = list(known)

    def evaluate(solution: Bytes, lane: Lane[Any]) -> None:
        starts.append(lane.evaluate(solution))

    if unknown:
        search.each(partial(evaluate, solution) for solution in unknown)
    succeeded = [start for start in starts if start.fitness.feasibility > FAILED.feasibility]
    return sorted(succeeded, key=lambda start: start.fitness, reverse=True)
