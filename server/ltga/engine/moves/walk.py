"""A walk that takes any step that is no worse, so it crosses plateaus.

A step changes one variable, in sweeps, or a burst of several; whichever has lately paid more.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.engine.kernels.arrays import Bytes, Indices, Ints, Record, record
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.random import random_below, random_fraction, random_other, shuffle
from ltga.engine.moves.opaque import OpaqueDraft

_STATE = record(
    position=np.int64,
    single_wins=np.float64,
    single_tries=np.float64,
    burst_wins=np.float64,
    burst_tries=np.float64,
)
SINGLES_SUFFICE = 0.1  # While single steps gain this often, bursts only get in their way.
MOST_LOSSES = 3
ORDINAL_SIZE = 8  # A longer alphabet may well be a range, in which near values are the best bet.


class Schedule(NamedTuple):
    state: NDArray[Any]
    order: Indices
    turns: Bytes  # the value that each variable tried last
    losses: Bytes  # in a row, by variable


def new_schedule(sizes: Ints, random: np.random.Generator) -> Schedule:
    """A variable is in a sweep once for each other value, up to a point."""
    order = np.arange(len(sizes), dtype=np.uint32).repeat(np.minimum(sizes - 1, ORDINAL_SIZE))
    turns = (random.random(len(sizes)) * sizes).astype(np.uint8)
    return Schedule(np.zeros(1, _STATE), order, turns, np.zeros(len(sizes), np.uint8))


@inlined
def _next_variable(meter: Record, schedule: Schedule) -> int:
    """One whose change lost is passed over now and then, the more the oftener it did."""
    state = schedule.state[0]
    while True:
        if state.position == 0:
            shuffle(meter, schedule.order, len(schedule.order))
        variable = schedule.order[state.position]
        state.position = (state.position + 1) % len(schedule.order)
        if random_below(meter, 1 + schedule.losses[variable]) == 0:
            return int(variable)


@inlined
def _next_value(draft: OpaqueDraft, schedule: Schedule, variable: int) -> int:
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
def _wants_burst(meter: Record, state: Record) -> bool:
    single = (state.single_wins + 1.0) / (state.single_tries + 2.0)
    burst = (state.burst_wins + 0.25) / (state.burst_tries + 10.0)
    return bool(single < SINGLES_SUFFICE and random_fraction(meter) * (single + burst) < burst)


@inlined
def _burst(draft: OpaqueDraft, order: Indices) -> None:
    """Mostly of two or three variables, but of any size now and then."""
    wanted = 2 * (1 - random_fraction(draft.meter)) ** (-1 / 1.5)
    for _ in range(int(min(wanted, (len(draft.solution) + 1) // 2))):
        variable = order[random_below(draft.meter, len(order))]
        size = draft.sizes[variable]
        draft.change(variable, random_other(draft.meter, draft.solution[variable], size))


@kernel
def walk(draft: OpaqueDraft, schedule: Schedule, steps: int) -> None:
    state, memory = schedule.state[0], 1 - 1 / (2 * len(schedule.order) + 20)
    for _ in range(steps):
        variable = -1
        if _wants_burst(draft.meter, state):
            _burst(draft, schedule.order)
        else:
            variable = _next_variable(draft.meter, schedule)
            draft.change(variable, _next_value(draft, schedule, variable))
        tried, kept = draft.attempt(), draft.kept()
        is_single, won = variable >= 0, tried > kept
        state.single_wins = state.single_wins * memory + (is_single and won)
        state.single_tries = state.single_tries * memory + is_single
        state.burst_wins = state.burst_wins * memory + (won and not is_single)
        state.burst_tries = state.burst_tries * memory + (not is_single)
        draft.meter.local_search_steps += won
        if is_single:
            losses = schedule.losses[variable]
            schedule.losses[variable] = 0 if tried == kept else min(losses + 1, MOST_LOSSES)
        if tried >= kept:
            draft.keep()
        else:
            draft.undo()
