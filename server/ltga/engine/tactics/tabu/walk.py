"""Flips the best bit that was not flipped lately, on weights so narrow that vectors are full."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.engine.kernels.arrays import Doubles, Ints, aligned
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.random import random_below
from ltga.engine.search.drafts.terms import TermDraft

BLOCK = 128  # Rows are padded to whole blocks, and the best gain is looked for block by block.
BARRED = 2**30  # taken off the gain of a bit that may not flip
LARGEST_ROW = 2**26  # as the sum of its weights' sizes
TENURE_SPREAD = 10
FLIPS_PER_PAYMENT = 64
_SALT_BITS = 20

Weights = NDArray[np.signedinteger[Any]]


class Walker(NamedTuple):
    """Padding has no weights, and stays barred."""

    weights: Weights
    gains: Ints
    directions: Weights  # 1 for a bit that is off, and -1 for one that is on
    freed: Ints  # by step, in a ring: the bit that may flip again, or -1
    best: Weights  # directions

    @staticmethod
    def on(weights: Weights, tenure: int) -> "Walker":
        width = weights.shape[1]
        gains, directions = aligned(width, np.int32), aligned(width, weights.dtype)
        gains[:] = -BARRED
        freed = np.full(2 << (tenure + TENURE_SPREAD).bit_length(), -1, np.int32)
        return Walker(weights, gains, directions, freed, directions.copy())


@kernel
def narrow(pairs: Doubles, scale: float, weights: Weights) -> None:
    for bit in range(len(pairs)):
        row, narrowed = pairs[bit], weights[bit]
        for other in range(len(row)):
            narrowed[other] = np.int32(np.rint(row[other] * scale))


@inlined
def _flip(walker: Walker, bit: int, salt: int) -> int:
    """Gives the bit that now gains most. `salt` is random, and breaks ties."""
    gains, directions, row = walker.gains, walker.directions, walker.weights[bit]
    direction, blocks = directions[bit], len(gains) // BLOCK
    directions[bit] = -direction
    largest, chosen, block = np.int32(-(2**31)), 0, salt * blocks >> _SALT_BITS
    for _ in range(blocks):
        top, start = np.int32(-(2**31)), np.uint64(block * BLOCK)
        for i in range(np.uint64(BLOCK)):
            weight = np.int32(row[start + i])
            signed = weight if directions[start + i] == direction else np.int32(-weight)
            gain = gains[start + i] = np.int32(gains[start + i] + signed)
            top = max(top, gain)
        chosen, largest = block if top > largest else chosen, max(top, largest)
        block = block + 1 if block + 1 < blocks else 0
    found, mask, start = np.int32(0), np.int32(salt % BLOCK), np.uint64(chosen * BLOCK)
    for i in range(np.uint64(BLOCK)):
        key = np.int32(np.int32(i) ^ mask)
        found = max(found, key if gains[start + i] == largest else np.int32(0))
    return chosen * BLOCK + int(found ^ mask)


@inlined
def _begin(draft: TermDraft, walker: Walker, scale: float) -> int:
    """A gain that no weights could outweigh is clipped, which leaves its sign as it is."""
    first = 0
    for bit, value in enumerate(draft.solution):
        gain = np.rint(draft.gain(bit, 1 - value) * scale)
        walker.gains[bit] = min(max(gain, -4.0 * LARGEST_ROW), 4.0 * LARGEST_ROW)
        walker.directions[bit] = walker.best[bit] = 1 - 2 * value
        first = bit if walker.gains[bit] > walker.gains[first] else first
    return first


@kernel
def walk(draft: TermDraft, walker: Walker, scale: float, tenure: int, patience: int) -> None:
    """From what the draft holds, until `patience` flips have brought no new best.

    `scale` turns the draft's scores into the walker's.
    """
    bit, gains, freed = _begin(draft, walker, scale), walker.gains, walker.freed
    lead, step, last_step, ring = 0, 0, patience, len(freed) - 1
    while step < last_step:
        if step % FLIPS_PER_PAYMENT == 0:
            draft.pay(FLIPS_PER_PAYMENT, FLIPS_PER_PAYMENT * len(draft.solution))
        step += 1
        lead += gains[bit]
        gains[bit] = -gains[bit] - BARRED
        due = step + tenure + random_below(draft.meter, TENURE_SPREAD)
        while freed[due & ring] >= 0:
            due += 1
        freed[due & ring] = bit
        if freed[step & ring] >= 0:
            gains[freed[step & ring]] += BARRED
            freed[step & ring] = -1
        bit = _flip(walker, bit, random_below(draft.meter, 1 << _SALT_BITS))
        if lead > 0 and gains[bit] <= 0:
            lead, last_step = 0, step + patience
            for other in range(len(walker.best)):
                walker.best[other] = walker.directions[other]
