"""What the generated benchmarks share."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ltga.engine import MAX_EXACT_INTEGER, MAX_VARIABLES, Parameter, Terms, offsets

BITS = Parameter("n", int, "The number of bits.", 100, minimum=1, maximum=MAX_VARIABLES)
INSTANCE = Parameter(
    "instance", int, "The seed that picks the instance.", 0, minimum=0, maximum=MAX_EXACT_INTEGER
)
SHUFFLE = Parameter("shuffle", bool, "Put the variables in a random order.", False)
SHIFT = Parameter(
    "shift", bool, "XOR every solution with a random mask, moving the optimum.", False
)


def generator(instance: int) -> np.random.RandomState:
    # RandomState's streams are frozen, so an instance is the same under every NumPy.
    return np.random.RandomState(np.random.PCG64(instance))


def disguise(
    terms: Terms, n: int, random: np.random.RandomState, *, shuffle: bool, shift: bool
) -> Terms:
    """The same landscape over `n` bits, with some of them inverted and all of them reordered."""
    inverted, order = random.randint(2, size=n) == 1, random.permutation(n)
    terms = shifted(terms, inverted) if shift else terms
    return reordered(terms, order) if shuffle else terms


def shifted(terms: Terms, inverted: NDArray[np.bool_]) -> Terms:
    moves = np.where(inverted[terms.members], terms.strides, 0)
    bases = terms.bases + np.diff(offsets(moves)[terms.starts]).astype(np.int32)
    return replace(terms, strides=terms.strides - 2 * moves, bases=bases)


def reordered(terms: Terms, order: NDArray[np.int64]) -> Terms:
    return replace(terms, members=order.astype(np.int32)[terms.members])
