"""How a run's best has moved, thinned to what a chart can show."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.pareto import hypervolume
from ltga.core.trials.front import measures
from ltga.core.update import Update
from ltga.server.web.reading.columns import ID, VIOLATION, Places, value_cell, values_of
from ltga.server.web.reading.index import Reading, opened

MOST_STEPS, MOST_DOTS = 400, 1000
MOST_VALUES = 12  # of each point of a front
# A short run's history has few hypervolumes, from a moving reference, so they are measured anew.
HYPERVOLUMES, MOST_MEASURED = 50, 1000  # the second, of trials


def curves(path: Path) -> dict[str, Any]:
    """One for each objective, and before those of several, their hypervolume."""
    with opened(path) as reading:
        several = [_hypervolume(reading)] if reading.index.objectives else []
        each = (_objective(reading, place) for place in range(len(reading.index.goals)))
        return {"curves": [*several, *each]}


def front(path: Path) -> dict[str, Any]:
    """Its points, and a sample of the other feasible trials."""
    with opened(path) as reading:
        trials, ids = reading.trials, [entry.id for entry in reading.front]
        others = _sample(np.flatnonzero((trials[VIOLATION] == 0) & ~np.isin(trials[ID], ids)))
        values = values_of(reading.front, reading.index.variables, MOST_VALUES, value_cell)
        return {
            "names": reading.names(MOST_VALUES),
            "points": [
                {"id": entry.id, "fitness": entry.answer.values, "values": list(own)}
                for entry, own in zip(reading.front, values, strict=True)
            ],
            "others": [trials[column][others].tolist() for column in reading.index.fitness],
        }


def _objective(reading: Reading, place: int) -> dict[str, Any]:
    index, history, trials = reading.index, reading.progress.history, reading.trials
    sign, values = index.signs[place], trials[index.fitness[place]]
    is_feasible = trials[VIOLATION] == 0
    told = [] if index.objectives else [u for u in history if u.best_fitness is not None]
    steps = [(u.evaluations, u.best_fitness) for u in told if not u.best_violation]
    # The history is coarse and saved late, and a study has none. The trials tell the rest,
    # unless they are noisy, when the best draw says little.
    if not (steps and reading.settings.get("noisy")):
        better = _records(np.where(is_feasible, values * sign, -np.inf))
        steps += zip((better + 1).tolist(), values[better].tolist(), strict=True)
        steps.sort(key=lambda step: step[0])
        steps = [steps[at] for at in _records(np.array([value for _, value in steps]) * sign)]
    dots = _sample(np.flatnonzero(is_feasible))
    return _curve(reading, list(index.goals)[place], bool(sign > 0), steps) | {
        "dots": {
            "evaluations": (dots + 1).tolist(),
            "seconds": _seconds(history, dots + 1),
            "values": values[dots].tolist(),
            "ids": trials[ID][dots].tolist(),
            "of": int(is_feasible.sum()),
        }
    }


def _hypervolume(reading: Reading) -> dict[str, Any]:
    index, trials = reading.index, reading.trials
    steps = [(u.evaluations, u.hypervolume) for u in reading.progress.history if u.hypervolume]
    reference = reading.progress.latest.reference
    is_exact = len(trials) <= MOST_MEASURED and not reading.settings.get("noisy")
    if len(trials) and reading.front and (is_exact or not steps):
        latest = dict(zip(index.goals, reference, strict=False))
        given = latest or reading.settings.get("reference") or {}
        reference = measures(reading.front, index.objectives, given)["reference"]
        corner = reference * index.signs
        points = np.column_stack([trials[column] for column in index.fitness]) * index.signs
        points[trials[VIOLATION] != 0] = -np.inf
        counts = _spread(np.arange(1, len(trials) + 1), HYPERVOLUMES) + 1
        steps = [(count, hypervolume(points[:count], corner)) for count in counts.tolist()]
    return _curve(reading, "hypervolume", True, steps) | {"dots": None, "reference": reference}


def _curve(
    reading: Reading, name: str, maximize: bool, steps: Sequence[tuple[int, Any]]
) -> dict[str, Any]:
    counts, values = np.array(steps, np.float64).reshape(-1, 2).T
    changes = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    shown = changes[_spread(counts[changes], MOST_STEPS)]
    counts, values = counts[shown], values[shown]
    end = max(reading.progress.latest.evaluations, len(reading.trials))
    if len(shown) and end > counts[-1]:
        counts, values = np.append(counts, end), np.append(values, values[-1])
    return {
        "name": name,
        "maximize": maximize,
        "evaluations": counts.tolist(),
        "seconds": _seconds(reading.progress.history, counts),
        "values": values.tolist(),
    }


def _records(signed: NDArray[Any]) -> Places:
    """Of the values that are greater than all before."""
    return np.flatnonzero(signed > np.maximum.accumulate(np.append(-np.inf, signed))[:-1])


def _spread(counts: NDArray[Any], most: int) -> Places:
    """Places among rising counts, with both ends, close on a linear and a logarithmic axis."""
    if len(counts) <= most:
        return np.arange(len(counts))
    ends = max(counts[0], 1), max(counts[-1], 1), most // 2
    marks = np.concatenate([np.linspace(*ends), np.geomspace(*ends)])
    return np.unique([0, *(np.searchsorted(counts, marks, "right") - 1)])


def _sample(places: Places) -> Places:
    """Every so many. The stride is a power of two, so that few dots move as a run grows."""
    return places[:: 1 << (max(len(places) - 1, 0) // MOST_DOTS).bit_length()]


def _seconds(history: Sequence[Update], counts: NDArray[Any]) -> list[float] | None:
    if not history:
        return None
    # Of the updates at one count, the first says when it was reached.
    known, first = np.unique([update.evaluations for update in history], return_index=True)
    seconds: list[float] = np.interp(counts, known, [history[at].seconds for at in first]).tolist()
    return seconds
