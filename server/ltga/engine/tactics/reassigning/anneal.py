"""Anneals a model's choices, with every option's worth kept up to date.

A move gives one choice another value, or swaps the values of two. A swap keeps a permutation a
permutation, and exchanges an item in a knapsack for one outside it.
"""

import math
from typing import NamedTuple

import numpy as np

from ltga.engine.accounts.meter import Meter
from ltga.engine.kernels.arrays import Bytes, Doubles, Longs
from ltga.engine.kernels.compile import inlined, kernel, subroutine
from ltga.engine.kernels.random import random_below, random_fraction
from ltga.engine.kernels.records import Record
from ltga.engine.search.drafts.terms import TermDraft
from ltga.engine.tactics.reassigning.model import Sides
from ltga.engine.tactics.reassigning.rows import Rows

CHECKS_PER_SWEEP = 1024  # for a new best, which takes a copy
FEASIBLE_SHARE = 0.1  # Prices fall after a sweep in which more of the turns ended feasible.
PRICE_RANGE = 2.0**40
# Breaking a broken constraint further costs so many times more. At a flat price, profits that
# grow with every item would draw the walk far out of bounds.
DEEPER = 4.0
SAMPLED_PARTNERS = 64
TURN_LOOKUPS = 12  # A trial takes about as long as so many.
SMALLEST_REGION, LARGEST_REGION = 6, 48
SLOW_SHARE, SLOW_FALL = 0.8, 4.0  # Most sweeps go to cooling by this factor; the rest, to cold.


class Totals(Record):
    value: float
    broken: int  # side terms
    best: float  # value, with none broken
    added: int  # weights; with the next, a measure of the work
    looked_up: int


class State(NamedTuple):
    totals: Totals
    values: Longs
    worths: Doubles  # by option: its bias, and its weights with the options now taken
    picks: Longs  # by side term
    prices: Doubles  # by side term, of a unit of violation
    best: Longs
    order: Longs  # of the choices: those being annealed come first
    is_chosen: Bytes

    @staticmethod
    def empty(rows: Rows, sides: Sides) -> "State":
        totals = Totals()
        totals.broken = int(np.count_nonzero(sides.violations[sides.bases]))
        totals.best = -math.inf
        values, best = np.zeros((2, len(rows.firsts) - 1), np.int64)
        prices = np.zeros(len(sides.bases))
        order, is_chosen = np.arange(len(best)), np.zeros(len(best), np.uint8)
        worths, picks = rows.biases.copy(), sides.bases.copy()
        return State(totals, values, worths, picks, prices, best, order, is_chosen)


class Schedule(NamedTuple):
    hot: float
    cold: float
    sweeps: int
    partners: int  # that each choice tries to swap with, in a sweep
    price_step: float  # the factor by which a sweep changes the prices
    least_cost: float  # of a broken side term
    regions: int = 0  # to anneal in turn, while the rest stays as it is; or 0, for all at once


@inlined
def _side_gain(sides: Sides, state: State, option: int, sign: int) -> float:
    gain = 0.0
    for link in range(sides.link_starts[option], sides.link_starts[option + 1]):
        term = sides.link_terms[link]
        old = state.picks[term]
        new = old + sign * sides.link_steps[link]
        before, after = sides.violations[old], sides.violations[new]
        price = state.prices[term] * (DEEPER if 0 < before < after else 1.0)
        gain += sides.values[new] - sides.values[old] - price * (after - before)
    return gain


@inlined
def _shift_picks(sides: Sides, state: State, option: int, sign: int) -> None:
    for link in range(sides.link_starts[option], sides.link_starts[option + 1]):
        state.picks[sides.link_terms[link]] += sign * sides.link_steps[link]


@subroutine
def _assign(rows: Rows, sides: Sides, state: State, choice: int, value: int) -> None:
    totals = state.totals
    for taken, sign in ((state.values[choice], -1), (value, 1)):
        if not taken:
            continue
        option = rows.firsts[choice] + taken - 1
        totals.value += sign * state.worths[option]
        at = rows.starts[option]
        for run in range(rows.run_starts[choice], rows.run_starts[choice + 1]):
            first, length = rows.runs[run, 0], rows.runs[run, 1]
            for i in range(np.uint64(length)):
                state.worths[np.uint64(first) + i] += sign * rows.weights[np.uint64(at) + i]
            at += length
            totals.added += length + 16
        for link in range(sides.link_starts[option], sides.link_starts[option + 1]):
            old = state.picks[sides.link_terms[link]]
            new = state.picks[sides.link_terms[link]] = old + sign * sides.link_steps[link]
            totals.value += sides.values[new] - sides.values[old]
            totals.broken += int(sides.violations[new] > 0) - int(sides.violations[old] > 0)
    state.values[choice] = value


@inlined
def _best_change(
    rows: Rows, sides: Sides, state: State, choice: int, temperature: float, noise: Doubles
) -> tuple[float, int]:
    """The gain and the other value that is best once each has had its noise added."""
    first, current = rows.firsts[choice], state.values[choice]
    worths = state.worths[first : rows.firsts[choice + 1]]
    has_sides = sides.link_starts[first] < sides.link_starts[first + len(worths)]
    held, best, chosen = 0.0, -math.inf, current
    if current:
        held, best, chosen = worths[current - 1], temperature * noise[current - 1], 0
        if has_sides:
            held -= _side_gain(sides, state, first + current - 1, -1)
            _shift_picks(sides, state, first + current - 1, -1)
    for i in range(len(worths)):
        worth = worths[i] + temperature * noise[i]
        if has_sides:
            worth += _side_gain(sides, state, first + i, 1)
        if worth > best and i + 1 != current:
            best, chosen = worth, i + 1
    if current and has_sides:
        _shift_picks(sides, state, first + current - 1, 1)
    return best - held, chosen


@inlined
def _place(rows: Rows, choice: int, other: int) -> int:
    """Where the other's options lie in this one's rows, or -1."""
    wanted, place = rows.firsts[other], 0
    for run in range(rows.run_starts[choice], rows.run_starts[choice + 1]):
        if 0 <= wanted - rows.runs[run, 0] < rows.runs[run, 1]:
            return int(place + wanted - rows.runs[run, 0])
        place += rows.runs[run, 1]
    return -1


@inlined
def _swap_gain(rows: Rows, sides: Sides, state: State, choice: int, other: int) -> float:
    mine, theirs = state.values[choice], state.values[other]
    own, far = rows.firsts[choice] - 1, rows.firsts[other] - 1  # plus a value, is an option
    fits = own + theirs < rows.firsts[choice + 1] and far + mine < rows.firsts[other + 1]
    if mine == theirs or not fits:
        return -math.inf
    gain, place = 0.0, _place(rows, choice, other)
    for value, sign in ((theirs, 1), (mine, -1)):
        if value:
            gain += sign * (state.worths[own + value] - state.worths[far + value])
            if place >= 0:
                row = rows.starts[own + value] + place - 1
                gain += sign * rows.weights[row + mine] if mine else 0.0
                gain -= sign * rows.weights[row + theirs] if theirs else 0.0
    if len(state.picks):
        moves = (own, mine, -1), (far, theirs, -1), (own, theirs, 1), (far, mine, 1)
        for before, value, sign in moves:
            if value:
                gain += _side_gain(sides, state, before + value, sign)
                _shift_picks(sides, state, before + value, sign)
        for before, value, sign in moves:
            if value:
                _shift_picks(sides, state, before + value, -sign)
    return gain


@inlined
def _reprice(sides: Sides, state: State, schedule: Schedule, is_lax: bool) -> None:
    """Keeps the walk near the edge of what is feasible, whatever each constraint's units."""
    for term in range(len(state.picks)):
        violation = sides.violations[state.picks[term]]
        if is_lax:
            state.prices[term] /= schedule.price_step
        elif violation > 0:
            least = min(schedule.least_cost / violation, 1e280)
            price = max(state.prices[term] * schedule.price_step, least)
            state.prices[term] = min(price, least * PRICE_RANGE)


@inlined
def _note_best(state: State, chosen: Longs) -> None:
    if state.totals.value >= state.totals.best and not state.totals.broken:
        state.totals.best = state.totals.value
        for choice in chosen:
            state.best[choice] = state.values[choice]


@inlined
def _count_lookups(rows: Rows, sides: Sides, chosen: Longs, partners: int) -> int:
    """For one sweep."""
    total = 0
    for choice in chosen:
        first, end = rows.firsts[choice], rows.firsts[choice + 1]
        links = sides.link_starts[end] - sides.link_starts[first]
        trial = TURN_LOOKUPS * (1 + links // max(end - first, 1))
        total += end - first + 4 * links + trial * (1 + partners)
    return total


@inlined
def _temperature(schedule: Schedule, hot: float, sweep: int) -> float:
    done = sweep / schedule.sweeps
    if done < SLOW_SHARE:
        return float(hot * SLOW_FALL ** (-done / SLOW_SHARE))
    fall = min(schedule.cold * SLOW_FALL / hot, 0.5)
    return float(hot / SLOW_FALL * fall ** ((done - SLOW_SHARE) / (1 - SLOW_SHARE)))


@inlined
def _region(meter: Meter, rows: Rows, state: State) -> int:
    """Grows from a random choice, by neighbours of its members, which favours tight clusters."""
    size = int(SMALLEST_REGION * (LARGEST_REGION / SMALLEST_REGION) ** random_fraction(meter))
    region, count = state.order, 1
    region[0] = random_below(meter, len(region))
    state.is_chosen[region[0]] = 1
    for _ in range(8 * size):
        member = region[random_below(meter, count)]
        start, end = rows.neighbour_starts[member], rows.neighbour_starts[member + 1]
        if start < end and count < size:
            other = rows.neighbours[start + random_below(meter, end - start)]
            if not state.is_chosen[other]:
                region[count], state.is_chosen[other] = other, 1
                count += 1
    for member in region[:count]:
        state.is_chosen[member] = 0
    return count


@kernel
def adopt(draft: TermDraft, rows: Rows, sides: Sides, state: State, values: Longs) -> None:
    draft.pay(len(draft.solution), 1)
    for choice in range(len(values)):
        _assign(rows, sides, state, choice, values[choice])
    _note_best(state, state.order)


@kernel
def anneal(
    draft: TermDraft, rows: Rows, sides: Sides, state: State, schedule: Schedule, noise: Doubles
) -> None:
    """Ends at the best that it saw. `noise` is exponential, and longer than any choice."""
    meter, totals = draft.meter, state.totals
    for _ in range(max(schedule.regions, 1)):
        chosen, hot = state.order, schedule.hot
        if schedule.regions:
            chosen = state.order[: _region(meter, rows, state)]
            # Mostly hot, but where weights differ by orders of magnitude each order gets a turn.
            hot *= min(schedule.cold * SLOW_FALL / hot, 1.0) ** (random_fraction(meter) ** 2)
        count, stride = len(chosen), len(chosen) // CHECKS_PER_SWEEP + 1
        totals.looked_up += schedule.sweeps * _count_lookups(rows, sides, chosen, schedule.partners)
        for sweep in range(schedule.sweeps):
            draft.pay(
                count * len(draft.solution) // len(state.values), count * (1 + schedule.partners)
            )
            temperature, feasible_turns = _temperature(schedule, hot, sweep), 0
            for turn, choice in enumerate(chosen):
                draft.poller.poll()
                at = random_below(meter, len(noise) - rows.firsts[choice + 1] + rows.firsts[choice])
                gain, value = _best_change(rows, sides, state, choice, temperature, noise[at:])
                if gain > 0:
                    _assign(rows, sides, state, choice, value)
                for _ in range(schedule.partners):
                    other = chosen[random_below(meter, count)]
                    gain = _swap_gain(rows, sides, state, choice, other)
                    if gain + temperature * noise[random_below(meter, len(noise))] > 0:
                        for one, given in (
                            (choice, state.values[other]),
                            (other, state.values[choice]),
                        ):
                            _assign(rows, sides, state, one, given)
                if turn == count - 1 or (totals.value > totals.best and turn % stride == 0):
                    _note_best(state, chosen)
                feasible_turns += not totals.broken
            _reprice(sides, state, schedule, feasible_turns > FEASIBLE_SHARE * count)
        for choice in chosen:
            if state.totals.best > -math.inf and state.values[choice] != state.best[choice]:
                _assign(rows, sides, state, choice, state.best[choice])


@kernel
def measure_losses(
    draft: TermDraft, rows: Rows, sides: Sides, state: State, noise: Doubles, losses: Doubles
) -> None:
    """What each choice loses: by its best change, its best swap, any change and any swap."""
    count = len(state.values)
    for choice in range(count):
        draft.pay(1, 1)
        losses[0, choice] = -_best_change(rows, sides, state, choice, 0.0, noise)[0]
        first, width = rows.firsts[choice], rows.firsts[choice + 1] - rows.firsts[choice]
        losses[2, choice] = losses[0, choice]
        if width > 1:
            held = state.worths[first + state.values[choice] - 1] if state.values[choice] else 0.0
            losses[2, choice] = held - state.worths[first + random_below(draft.meter, width)]
        losses[1, choice] = losses[3, choice] = math.inf
        for _ in range(SAMPLED_PARTNERS):
            loss = -_swap_gain(rows, sides, state, choice, random_below(draft.meter, count))
            if loss < math.inf:
                losses[1, choice], losses[3, choice] = min(losses[1, choice], loss), loss
