"""Each variable's share of the changes in fitness, estimated from the evaluations.

It is the total effect of Jansen (1999): the mean squared change when that variable alone takes
another value. So a variable that matters only together with others counts too.
"""

from typing import Any

import numpy as np

from ltga.core.codec import Codec
from ltga.core.variables import Variables
from ltga.engine.accounts.individual import Cohort
from ltga.engine.kernels.arrays import Bytes, Doubles
from ltga.engine.model.blas import one_thread
from ltga.engine.model.gaussian.process import MOST_VARIABLES, Process
from ltga.engine.model.gaussian.sampling import latin_hypercube
from ltga.engine.model.gaussian.scores import standardized

SPARE_ANSWERS = 10  # beyond one for each variable; with fewer, nothing is said
# Only the first evaluations are used, which keeps the cost small. They also range most widely.
ROWS, ROWS_PER_VARIABLE = 600, 4
POINTS, POINTS_PER_VARIABLE, FIT_STEPS, TRIES = 80, 4, 12, 64
CHANGES_PER_ROW, SHARING_ROUNDS = 4, 16


def importance(variables: Variables, seen: Cohort) -> dict[Any, float]:
    """By name or position, the greatest first. Empty if the evaluations are too few or alike."""
    count = len(variables)
    answered = np.flatnonzero(np.isfinite(seen.fitness[:, 0]))[: ROWS + ROWS_PER_VARIABLE * count]
    if len(answered) < count + SPARE_ANSWERS:
        return {}
    rows, effects = seen.solutions[answered], np.zeros(count)
    with one_thread():
        for values in seen.fitness[answered, 1:].T:  # Each objective counts alike.
            if count <= MOST_VARIABLES:
                own = _modelled_effects(variables.codec, rows, values)
            else:
                own = _observed_effects(rows[:, :count], standardized(values))
            effects += own / (own.sum() or 1.0)
    if not effects.any():
        return {}
    names, shares = variables.names or range(count), (effects / effects.sum()).tolist()
    return {names[place]: shares[place] for place in np.argsort(-effects, kind="stable").tolist()}


def _modelled_effects(codec: Codec, rows: Bytes, values: Doubles) -> Doubles:
    """A Gaussian process predicts what a fresh value of each variable would have done."""
    count, random = len(codec.counts), np.random.default_rng(0)
    chosen = random.permutation(len(rows))[: POINTS + POINTS_PER_VARIABLE * count]
    points, targets = codec.coordinates(rows[chosen]), standardized(values[chosen])
    if not targets.any():
        return np.zeros(count)
    process = Process.over(codec)
    process.fit(points, targets, FIT_STEPS)
    bases = points[np.arange(TRIES) % len(points)]
    fresh = codec.coordinates(latin_hypercube(codec, TRIES, random))
    before, effects = process.predict(bases).mean, np.zeros(count)
    for variable in np.flatnonzero(np.ptp(points, axis=0)):
        changed = np.where(np.arange(count) == variable, fresh, bases)
        after = process.predict(codec.coordinates(codec.canonical(codec.rows_at(changed)))).mean
        effects[variable] = np.mean((after - before) ** 2)
    return effects


def _observed_effects(rows: Bytes, values: Doubles) -> Doubles:
    """From evaluations that differ little from the one before, or from the best before.

    A pair's squared change is shared among the variables that differ, in proportion to their
    effects so far. Repeating that is the algorithm of Richardson (1972) and Lucy (1974).
    """
    previous = np.arange(len(rows) - 1)
    leader = np.maximum.accumulate(previous * (values == np.maximum.accumulate(values))[:-1])
    to_previous, to_leader = ((rows[1:] != rows[each]).sum(axis=1) for each in (previous, leader))
    partners = np.where(to_leader < to_previous, leader, previous)
    distances = np.minimum(to_leader, to_previous)
    nearest = np.argsort(distances, kind="stable")
    kept = nearest[distances[nearest].cumsum() <= CHANGES_PER_ROW * len(rows)]
    pairs, changed = np.nonzero(rows[1 + kept] != rows[partners[kept]])
    squares = ((values[1 + kept] - values[partners[kept]]) ** 2)[pairs]
    effects = np.ones(rows.shape[1])
    occasions = np.maximum(np.bincount(changed, minlength=len(effects)), 1)
    for _ in range(SHARING_ROUNDS):
        totals = np.bincount(pairs, effects[changed])[pairs]
        parts = effects[changed] / np.where(totals > 0, totals, 1) * squares
        effects = np.bincount(changed, parts, len(effects)) / occasions
    return effects
