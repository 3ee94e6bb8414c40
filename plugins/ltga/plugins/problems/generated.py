"""What the generated benchmarks share."""

from dataclasses import replace

import numpy as np

from ltga.core.limits import MAX_EXACT_INTEGER, MAX_VARIABLES
from ltga.core.parameter import Parameter
from ltga.core.terms import Terms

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
    inverted, order = random.randint(2, size=n) == 1, random.permutation(n).astype(np.int32)
    if shift:
        moves = np.where(inverted[terms.members], terms.strides, 0)
        bases = terms.bases + np.add.reduceat(moves, terms.starts[:-1], dtype=np.int32)
        terms = replace(terms, strides=terms.strides - 2 * moves, bases=bases)
    return replace(terms, members=order[terms.members]) if shuffle else terms
