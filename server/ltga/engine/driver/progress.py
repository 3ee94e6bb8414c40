"""Between the search's own counts and solutions, and the form in which they outlive it."""

from collections.abc import Iterable, Iterator

import numpy as np

from ltga.core.evaluator import Answer
from ltga.core.log.records import Progress
from ltga.core.trials.entry import Entry
from ltga.core.update import Update
from ltga.engine.accounts.individual import FAILED, Individual, fitness_of
from ltga.engine.accounts.ledger import Tally
from ltga.engine.driver.setup import Setup


def update_of(tally: Tally, setup: Setup) -> Update:
    """With the counts and the best fitness."""
    best = _answer(tally.best, setup.sign) if tally.best else None
    return Update(
        generation=tally.generations,
        evaluations=tally.evaluations(len(setup.problem.variables)),
        partial_evaluations=tally.partial_evaluations,
        failed_evaluations=tally.failed_evaluations,
        local_search_steps=tally.local_search_steps,
        best_fitness=best.value if best else None,
        best_violation=best.violation if best else 0.0,
    )


def tally_of(progress: Progress, setup: Setup) -> Tally:
    latest, variables = progress.latest, len(setup.problem.variables)
    return Tally(
        ticks=latest.evaluations * variables,
        partial_evaluations=latest.partial_evaluations,
        failed_evaluations=latest.failed_evaluations,
        local_search_steps=latest.local_search_steps,
        recombinations=progress.recombinations,
        generations=latest.generation,
        best=next(individuals_of(progress.kept, setup.sign), None),
        improved_at=progress.improved_at * variables,
    )


def individuals_of(entries: Iterable[Entry], sign: float) -> Iterator[Individual]:
    for entry in entries:
        fitness = fitness_of(entry.answer.value, entry.answer.violation, sign)
        yield Individual(np.frombuffer(entry.candidate, np.uint8).copy(), fitness)


def entries_of(individuals: Iterable[Individual], sign: float) -> list[Entry]:
    """Of the distinct ones that have a fitness, numbered in order."""
    distinct: dict[bytes, Individual] = {}
    for individual in individuals:
        if individual.fitness.feasibility > FAILED.feasibility:
            distinct.setdefault(individual.solution.tobytes(), individual)
    pairs = enumerate(distinct.items())
    return [Entry(id_, candidate, _answer(one, sign)) for id_, (candidate, one) in pairs]


def _answer(individual: Individual, sign: float) -> Answer:
    # Adding 0.0 turns -0.0 into 0.0.
    return Answer(individual.fitness.value * sign + 0.0, -individual.fitness.feasibility + 0.0)
