"""Simulated annealing: 32 replicas in one vector for an Ising model, else one at a time."""

import math
from typing import NamedTuple

import numpy as np

from ltga.engine.fitness.terms.quadratic import SHORT_MAX, Replicas
from ltga.engine.kernels.arrays import Bytes, Doubles, Shorts, aligned
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.random import random_below, random_other
from ltga.engine.kernels.vectors import WIDTH, add, load, multiply, negate_below, repeat, store
from ltga.engine.search.drafts.terms import TermDraft

_NOISE_SIZE = 4096
# Quantiles of the exponential distribution: a move is taken if it loses less than one, times T.
NOISE = -np.log((np.random.default_rng(0).permutation(_NOISE_SIZE) + 0.5) / _NOISE_SIZE)
_COOLING_STEPS = 64
_QUENCH = 0.2  # the share of the sweeps that go on from cold to zero


class Cooling(NamedTuple):
    """Temperatures are in the landscape's score, and fall in straight lines."""

    hot: float
    cold: float
    sweeps: int


@inlined
def _temperature(cooling: Cooling, sweep: int) -> float:
    left = 1 - (sweep + 1) / cooling.sweeps
    if left < _QUENCH:
        return cooling.cold * max(left, 0.0) / _QUENCH
    return cooling.cold + (cooling.hot - cooling.cold) * (left - _QUENCH) / (1 - _QUENCH)


@kernel
def typical_loss(draft: TermDraft) -> float:
    """The mean of what a variable's best move loses, for a draft at a local optimum."""
    total, count = 0.0, 0
    for variable in range(len(draft.solution)):
        least = math.inf
        for value in range(draft.landscape.sizes[variable]):
            if value != draft.solution[variable]:
                least = min(least, -draft.gain(variable, value))
        total += least if least < math.inf else 0.0
        count += draft.landscape.link_starts[variable + 1] > draft.landscape.link_starts[variable]
    return total / max(count, 1)


@kernel
def anneal(draft: TermDraft, cooling: Cooling, noise: Doubles, result: Bytes) -> None:
    """From what the draft holds. `result` gets the best of the states that end a sweep."""
    count, best = len(draft.solution), -math.inf
    for sweep in range(cooling.sweeps):
        draft.pay(count, count)
        temperature = _temperature(cooling, sweep)
        for variable in range(count):
            draft.poller.poll()
            size = draft.landscape.sizes[variable]
            value = random_other(draft.meter, draft.solution[variable], size)
            threshold = temperature * noise[random_below(draft.meter, len(noise))]
            if -draft.gain(variable, value) < threshold:
                draft.assign(variable, value)
        draft.keep()
        if draft.state.score > best:
            best = draft.state.score
            for variable in range(count):
                result[variable] = draft.solution[variable]


@inlined
def _sweep(draft: TermDraft, model: Replicas, spins: Shorts, thresholds: Shorts) -> None:
    for variable in range(len(model.fields)):
        pull = repeat(model.fields[variable])
        for link in range(model.starts[variable], model.starts[variable + 1]):
            neighbour = load(spins, model.neighbours[link] * WIDTH)
            pull = add(pull, multiply(repeat(model.weights[link]), neighbour))
        spin = load(spins, variable * WIDTH)
        threshold = load(thresholds, random_below(draft.meter, len(thresholds) - WIDTH))
        store(spins, variable * WIDTH, negate_below(spin, multiply(pull, spin), threshold))


@kernel
def anneal_replicas(
    draft: TermDraft, model: Replicas, cooling: Cooling, noise: Doubles, work: Shorts, out: Bytes
) -> None:
    """Each row of `out` gets one replica, annealed from the first row."""
    count = len(model.fields)
    spins, thresholds = work[: count * WIDTH], work[count * WIDTH :]
    for variable in range(count):
        store(spins, variable * WIDTH, repeat(np.int16(1 - 2 * out[0, variable])))
    stride = max(cooling.sweeps // _COOLING_STEPS, 1)
    for sweep in range(cooling.sweeps + 2):
        draft.pay(count, count * WIDTH)
        if sweep % stride == 0 or sweep >= cooling.sweeps:
            # A flip loses twice the pull. The last two sweeps are plain climbing.
            half = _temperature(cooling, sweep) * model.scale / 2
            for i in range(len(thresholds)):
                thresholds[i] = np.int16(min(noise[i] * half, SHORT_MAX))
        _sweep(draft, model, spins, thresholds)
    for variable in range(count):
        for replica in range(WIDTH):
            out[replica, variable] = spins[variable * WIDTH + replica] < 0


def replica_buffers(variables: int) -> tuple[Shorts, Bytes]:
    work = aligned(variables * WIDTH + _NOISE_SIZE, np.int16)
    return work, np.empty((WIDTH, variables), np.uint8)
