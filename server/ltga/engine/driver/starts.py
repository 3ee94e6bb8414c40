"""Gives warm starts their fitness."""

from functools import partial
from typing import Any

from ltga.core.variables import Variables
from ltga.engine.accounts.individual import FAILED, Individual, fitness_of
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.search.lanes.lane import Lane
from ltga.engine.search.search import Search


def evaluate_starts(
    search: Search, variables: Variables, carried: list[Individual]
) -> list[Individual]:
    """The fittest first. `carried` come from a checkpoint, and stand in for the user's own."""
    known, unknown = list(carried), []
    for start in () if carried else search.settings.warm_start:
        solution = variables.solution_of(start.solution)
        if start.fitness is None:
            unknown.append(solution)
        else:
            fitness = fitness_of(float(start.fitness), float(start.violation), search.context.sign)
            known.append(Individual(solution, fitness))
    starts = []
    for individual in known:
        if search.oracle and search.oracle.remember(individual):
            starts.append(individual)
        else:
            unknown.append(individual.solution)

    def evaluate(solution: Bytes, lane: Lane[Any]) -> None:
        starts.append(lane.evaluate(solution))

    if unknown:
        search.each(partial(evaluate, solution) for solution in unknown)
    succeeded = [start for start in starts if start.fitness.feasibility > FAILED.feasibility]
    return sorted(succeeded, key=lambda start: start.fitness, reverse=True)
