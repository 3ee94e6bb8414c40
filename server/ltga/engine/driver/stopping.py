"""From a run's settings to the limits that its ledger keeps."""

import numpy as np

from ltga.engine.accounts.individual import Fitness, rounding_of
from ltga.engine.accounts.ledger import NO_GOAL, Limits
from ltga.engine.driver.setup import Kind, Setup
from ltga.engine.fitness.external.noisy import final_evaluations

PATIENCE_WITH_TARGET = 30
PATIENCE_PER_CANDIDATE = 200
PATIENCE_OF_A_KNOWN_FRONT = 20_000  # The search of its terms makes no evaluation.


def limits_of(setup: Setup) -> Limits:
    settings, kind, sizes = setup.settings, setup.kind, setup.problem.variables.sizes
    variables = len(sizes)
    evaluations, generations = settings.max_evaluations, settings.max_generations
    if settings.noisy and evaluations:
        evaluations -= final_evaluations(evaluations)
    patience = None
    generations = generations or setup.algorithm.default_generations(variables)
    if (evaluations, generations, settings.max_seconds) == (None, None, None):
        candidates = 2 ** min(np.log2(sizes).sum(), 60)
        patience = min(_patience(kind, variables), int(PATIENCE_PER_CANDIDATE * candidates))
        if settings.objectives and setup.problem.terms is not None:
            patience = min(patience, PATIENCE_OF_A_KNOWN_FRONT)
        patience *= 1 if settings.target is None else PATIENCE_WITH_TARGET
    goal = NO_GOAL if settings.objectives else _goal(settings.target, setup.sign)
    return Limits(evaluations, generations, goal, patience)


def _patience(kind: Kind, variables: int) -> int:
    """The cheaper an evaluation, the more are worth a try."""
    if kind is Kind.TERMS:
        return min(max(10**8 // variables, 1_000), 200_000)
    if kind is Kind.COMPILED:
        return min(10_000 + 2_000 * variables, 1_000_000)
    return 1_000 + 200 * variables


def _goal(target: float | None, sign: float) -> Fitness:
    return NO_GOAL if target is None else Fitness(0.0, target * sign - rounding_of(target))
