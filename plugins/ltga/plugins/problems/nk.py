"""Nearest-neighbour NK landscapes, in the two forms that the literature uses."""

import numpy as np

from ltga.engine import (
    Parameter,
    Problem,
    ProblemPlugin,
    SpecError,
    Variables,
    check_entries,
    uniform_terms,
)
from ltga.plugins.problems.generated import BITS, INSTANCE, SHIFT, disguise, generator


def build(n: int, k: int, form: str, instance: int, shuffle: bool | None, shift: bool) -> Problem:
    wrapped = form == "wrapped"
    width, count = (k + 1, n) if wrapped else (k, n - k + 1)
    if not 1 <= width <= n:
        raise SpecError(f"k = {k} gives terms of {width} bits, which must be 1 to n = {n}")
    check_entries(count * 2**width)
    random = generator(instance)
    members = (np.arange(count)[:, None] + np.arange(width)) % n
    tables = random.random_sample((count, 2**width))
    terms = uniform_terms(members, 2 ** np.arange(width)[::-1], tables)
    shuffle = not wrapped if shuffle is None else shuffle
    terms = disguise(terms, n, random, shuffle=shuffle, shift=shift)
    return Problem(Variables.parse(n), terms=terms)


plugin = ProblemPlugin(
    "Nearest-neighbour NK landscape: maximise a sum of random tables over adjacent bits.",
    build,
    (
        BITS,
        Parameter("k", int, "Sets the width of a term: see form.", 5, minimum=0, maximum=24),
        Parameter(
            "form",
            str,
            "wrapped: n terms of k + 1 bits on a ring. shuffled: n - k + 1 terms of k bits.",
            "wrapped",
            choices=("wrapped", "shuffled"),
        ),
        INSTANCE,
        Parameter(
            "shuffle", bool, "Put the variables in a random order. By default, as form says."
        ),
        SHIFT,
    ),
)
