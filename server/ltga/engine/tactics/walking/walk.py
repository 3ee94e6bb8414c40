"""A walk that takes any step that is no worse, so it crosses plateaus.

A step changes one variable, in sweeps; or a burst of any variables; or a burst of loose ones,
whose last change made no difference. Each kind is used as often as it has lately gained.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.engine.accounts.meter import Meter
from ltga.engine.kernels.arrays import Bytes, Doubles, Indices, Ints
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.random import random_below, random_fraction, random_other, shuffle
from ltga.engine.kernels.records import Record
from ltga.engine.search.drafts.black_box import BlackBoxDraft

SINGLE, BURST, LOOSE_BURST = range(3)
SINGLES_SUFFICE = 0.1  # While single steps gain this often, bursts only get in their way.
BURST_PRIOR = 0.06  # gains that a kind of burst is credited with, against 1 for single steps
LONGEST_STREAK = 3
ORDINAL_SIZE = 8  # A longer alphabet may well be a range, in which near values are the best bet.


class Counters(Record):
    position: int  # in the sweep
    since_gain: int  # steps


class Schedule(NamedTuple):
    order: Indices
    counters: Counters
    gains: Doubles  # by kind of step, fading
    tries: Doubles
    turns: Bytes  # the value that each variable tried last
    streaks: NDArray[np.int8]  # by variable: changes in a row that mattered, or, below 0, did not


def new_schedule(sizes: Ints, random: np.random.Generator) -> Schedule:
    """A variable is in a sweep once for each other value, up to a point."""
    return Schedule(
        np.arange(len(sizes), dtype=np.uint32).repeat(np.minimum(sizes - 1, ORDINAL_SIZE)),
        Counters(),
        np.zeros(3),
        np.zeros(3),
        (random.random(len(sizes)) * sizes).astype(np.uint8),
        np.zeros(len(sizes), np.int8),
    )


@inlined
def _next_variable(meter: Meter, schedule: Schedule) -> int:
    """Soon after a gain, those that lost are often passed over; later, those that never matter."""
    order, counters = schedule.order, schedule.counters
    is_fresh = counters.since_gain < len(order)
    while True:
        if counters.position == 0:
            shuffle(meter, order, len(order))
        variable = order[counters.position]
        counters.position = (counters.position + 1) % len(order)
        streak = schedule.streaks[variable]
        odds = streak if is_fresh else 2 * (streak == -LONGEST_STREAK)
        if odds <= 0 or random_below(meter, 1 + odds) == 0:
            return int(variable)


@inlined
def _next_value(draft: BlackBoxDraft, schedule: Schedule, variable: int) -> int:
    size, current = np.int64(draft.sizes[variable]), np.int64(draft.solution[variable])
    if size > ORDINAL_SIZE and random_below(draft.meter, 2):
        distance = int((size / 2) ** random_fraction(draft.meter) ** 2)
        near = current + distance * (1 - 2 * random_below(draft.meter, 2))
        return int(near if 0 <= near < size else 2 * current - near)
    value = (schedule.turns[variable] + 1) % size
    value = (value + 1) % size if value == current else value
    schedule.turns[variable] = value
    return int(value)


@inlined
def _choose_kind(meter: Meter, schedule: Schedule) -> int:
    gains, tries = schedule.gains, schedule.tries
    single = (gains[SINGLE] + 1) / (tries[SINGLE] + 2)
    if single >= SINGLES_SUFFICE:
        return SINGLE
    burst = (gains[BURST] + BURST_PRIOR) / (tries[BURST] + 2)
    loose = (gains[LOOSE_BURST] + BURST_PRIOR) / (tries[LOOSE_BURST] + 2)
    single = max(single, loose / 2)  # Only single steps can tell which variables are loose.
    draw = random_fraction(meter) * (single + burst + loose)
    return SINGLE if draw < single else BURST if draw < single + burst else LOOSE_BURST


@inlined
def _burst(draft: BlackBoxDraft, schedule: Schedule, loose: bool) -> None:
    """Mostly of a few variables, but of any number now and then."""
    wanted = (4 if loose else 2) * (1 - random_fraction(draft.meter)) ** (-1 / 1.5)
    for _ in range(int(min(wanted, (len(draft.sizes) + 1) // 2))):
        variable, draws = 0, 8 if loose else 1
        while draws:
            variable = schedule.order[random_below(draft.meter, len(schedule.order))]
            draws = 0 if schedule.streaks[variable] < 0 else draws - 1
        if not loose or schedule.streaks[variable] <= 0 or draft.state.changes < 2:
            size = draft.sizes[variable]
            draft.change(variable, random_other(draft.meter, draft.solution[variable], size))


@inlined
def _record(schedule: Schedule, kind: int, variable: int, gained: bool, tied: bool) -> None:
    memory = 1 - 1 / (2 * len(schedule.order) + 20)
    for each in range(3):
        schedule.gains[each] = schedule.gains[each] * memory + (gained and each == kind)
        schedule.tries[each] = schedule.tries[each] * memory + (each == kind)
    schedule.counters.since_gain = 0 if gained else schedule.counters.since_gain + 1
    if kind == SINGLE:
        streak = schedule.streaks[variable]
        streak = min(streak, 0) - 1 if tied else max(streak, 0) + 1
        schedule.streaks[variable] = max(min(streak, LONGEST_STREAK), -LONGEST_STREAK)


@kernel
def walk(draft: BlackBoxDraft, schedule: Schedule, steps: int) -> None:
    for _ in range(steps):
        kind, variable = _choose_kind(draft.meter, schedule), 0
        if kind == SINGLE:
            variable = _next_variable(draft.meter, schedule)
            draft.change(variable, _next_value(draft, schedule, variable))
        else:
            _burst(draft, schedule, kind == LOOSE_BURST)
        tried, kept = draft.attempt(), draft.kept()
        _record(schedule, kind, variable, tried > kept, tried == kept)
        draft.meter.local_search_steps += tried > kept
        if tried >= kept:
            draft.keep()
        else:
            draft.undo()
