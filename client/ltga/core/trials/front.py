"""Entries under several objectives: their Pareto front, its measures, and their ranking."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, islice
from typing import Any

import numpy as np

from ltga.core.limits import MAX_FRONT
from ltga.core.objectives import Objectives
from ltga.core.pareto import Points, best_first, hypervolume, layers, nondominated, spread
from ltga.core.trials.entry import Entry

MARGIN = 0.1  # of the span, by which the default reference lies beyond the worst value
_AT_ONCE = 2**14  # entries


def points_of(entries: Sequence[Entry], objectives: Objectives) -> Points:
    """Signed, so that the greater value wins."""
    values = np.array([entry.answer.values for entry in entries], np.float64)
    return values.reshape(-1, len(objectives)) * objectives.signs


def front_of(entries: Iterable[Entry], objectives: Objectives) -> list[Entry]:
    """The feasible ones that none dominates, the best in the first objective first.

    Of those with equal values, it has the earliest.
    """
    remaining = (entry for entry in entries if entry.answer.is_feasible)
    front: list[Entry] = []
    while more := list(islice(remaining, max(_AT_ONCE, len(front)))):
        front += more
        front = list(compress(front, nondominated(points_of(front, objectives))))
    if len(front) > MAX_FRONT:
        front = [front[place] for place in spread(points_of(front, objectives), MAX_FRONT)]
    return [front[place] for place in best_first(points_of(front, objectives))]


def best_layers(entries: Iterable[Entry], count: int, objectives: Objectives) -> list[Entry]:
    """The front, then the front of the rest, and so on, each with its extremes first and the
    others spread out. The infeasible follow, by their violation. None may have failed."""
    listed = list(entries)
    feasible = [entry for entry in listed if entry.answer.is_feasible]
    points = points_of(feasible, objectives)
    depths, depth = layers(points) if feasible else np.empty(0), 0
    best: list[Entry] = []
    while len(best) < min(count, len(feasible)):
        layer = np.flatnonzero(depths == depth)
        best += [feasible[place] for place in layer[spread(points[layer], count - len(best))]]
        depth += 1
    others = [entry for entry in listed if not entry.answer.is_feasible]
    others = [others[place] for place in best_first(points_of(others, objectives))]
    return best + sorted(others, key=lambda entry: entry.answer.violation)[: count - len(best)]


def measures(
    front: Sequence[Entry],
    objectives: Objectives,
    reference: Mapping[str, float],
    worst: Sequence[float] | Points | None = None,
) -> dict[str, Any]:
    """What an update or a result says of a front.

    Without the user's `reference`, one is put beyond the `worst` values that the front has ever
    had. It moves only outwards, so the hypervolume does not fall when the front improves.
    """
    signs = objectives.signs
    points = points_of([entry for entry in front if entry.answer.is_feasible], objectives)
    if reference:
        corner = np.array([reference[name] for name in objectives]) * signs
    elif len(points):
        low = points.min(axis=0)
        low = low if worst is None else np.minimum(low, np.asarray(worst) * signs)
        corner = low - (MARGIN * points.max(axis=0) - MARGIN * low)
    else:
        return {"front_size": 0, "hypervolume": 0.0, "reference": ()}
    return {
        "front_size": len(points),
        "hypervolume": hypervolume(points, corner),
        "reference": tuple((corner * signs + 0.0).tolist()),
    }
