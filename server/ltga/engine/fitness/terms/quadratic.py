"""A binary problem with no term over more than two variables, as an Ising model.

With spins s = 1 - 2x, the score is a constant plus the sum of fields * s and weights * s * s'.
"""

from typing import NamedTuple

import numpy as np

from ltga.engine.fitness.terms.landscape import Landscape
from ltga.engine.kernels.arrays import Doubles, Indices, Shorts
from ltga.engine.kernels.compile import kernel

SHORT_MAX = 32_000


class Couplings(NamedTuple):
    """`neighbours` and `weights` lie beside the landscape's links."""

    starts: Indices
    neighbours: Indices
    weights: Doubles
    fields: Doubles


class Replicas(NamedTuple):
    """An Ising model rounded to short integers, which is close enough to anneal."""

    starts: Indices
    neighbours: Indices
    weights: Shorts
    fields: Shorts
    scale: float

    @staticmethod
    def of(couplings: Couplings) -> "Replicas":
        running = np.concatenate([[0.0], np.cumsum(np.abs(couplings.weights))])
        pulls = np.diff(running[couplings.starts]) + np.abs(couplings.fields)
        scale = SHORT_MAX / (float(pulls.max(initial=0)) or 1.0)
        # Rounding towards zero keeps every sum within a short.
        weights = (couplings.weights * scale).astype(np.int16)
        fields = (couplings.fields * scale).astype(np.int16)
        return Replicas(couplings.starts, couplings.neighbours, weights, fields, scale)


def couplings_of(landscape: Landscape) -> Couplings | None:
    """None unless it is such a problem, and a sparse one."""
    is_binary = (landscape.sizes == 2).all()
    if len(landscape.pairs) or not is_binary or np.diff(landscape.starts).max(initial=0) > 2:
        return None
    links = len(landscape.link_terms)
    couplings = Couplings(
        landscape.link_starts,
        np.empty(links, np.uint32),
        np.zeros(links),
        np.zeros(len(landscape.sizes)),
    )
    _expand(landscape, couplings)
    return couplings


@kernel
def _expand(land: Landscape, couplings: Couplings) -> None:
    for variable in range(len(land.sizes)):
        for link in range(land.link_starts[variable], land.link_starts[variable + 1]):
            term, own = land.link_terms[link], land.link_strides[link]
            base, first = land.bases[term], land.starts[term]
            other, across = variable, 0
            if land.starts[term + 1] - first == 2:
                place = first + (land.members[first] == variable)
                other, across = land.members[place], land.strides[place]
            beside_up = land.scores[base] - land.scores[base + own]
            beside_down = land.scores[base + across] - land.scores[base + across + own]
            couplings.neighbours[link] = other
            couplings.weights[link] = (beside_up - beside_down) / 4
            couplings.fields[variable] += (beside_up + beside_down) / 4
