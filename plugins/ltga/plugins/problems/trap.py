"""Concatenated deceptive traps."""

import numpy as np

from ltga.engine import Parameter, Problem, ProblemPlugin, SpecError, Variables, uniform_terms
from ltga.plugins.problems.generated import BITS, INSTANCE, SHIFT, SHUFFLE, disguise, generator


def build(n: int, k: int, instance: int, shuffle: bool, shift: bool) -> Problem:
    if n % k:
        raise SpecError(f"n must be a multiple of k = {k}, not {n}")
    by_ones = np.append(np.arange(k - 1.0, -1, -1), k)
    terms = uniform_terms(np.arange(n).reshape(-1, k), 1, np.tile(by_ones, (n // k, 1)))
    terms = disguise(terms, n, generator(instance), shuffle=shuffle, shift=shift)
    return Problem(Variables.parse(n), terms=terms)


plugin = ProblemPlugin(
    "Deceptive traps: k bits with u ones score k if u = k, else k - 1 - u. The maximum is n.",
    build,
    (BITS, Parameter("k", int, "The bits in each trap.", 5, minimum=1), INSTANCE, SHUFFLE, SHIFT),
)
