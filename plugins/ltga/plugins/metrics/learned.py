"""The pairwise metric, drawn towards what the trees of earlier runs showed."""

from typing import Annotated

import msgspec
import numpy as np

from ltga.engine import (
    Floats,
    Indices,
    MetricPlugin,
    PairMetric,
    Parameter,
    Sample,
    SpecError,
    Structure,
)
from ltga.plugins.metrics import pairwise
from ltga.plugins.metrics import structure as chains

_Model = Annotated[list[Annotated[float, msgspec.Meta(ge=0, le=1e30)]], msgspec.Meta(min_length=1)]


def build(structure: Structure, model: str, weight: float) -> PairMetric:
    if not structure.known:
        raise SpecError("metric learned needs a problem's terms, or its interactions")
    try:
        expected = np.array(msgspec.json.decode(model, type=_Model), np.float32)
    except msgspec.DecodeError as error:
        raise SpecError(f"model must be a JSON list of distances: {error}") from None
    hops = chains.build(structure).distances

    def distances(sample: Sample, first: Indices, second: Indices) -> Floats:
        entries = np.minimum(hops(sample, first, second), len(expected)).astype(np.intp) - 1
        seen = pairwise.distances(sample, first, second)
        blend: Floats = weight * expected[entries] + (1 - weight) * seen
        return blend

    return PairMetric(distances)


plugin = MetricPlugin(
    "Pairwise distances, blended with those that earlier runs' trees had on similar instances.",
    build,
    (
        Parameter(
            "model",
            str,
            "A JSON list: the usual distance of variables 1, 2, ... terms apart; the last entry "
            "is for all that are further.",
            required=True,
        ),
        Parameter("weight", float, "The model's share of a distance.", 0.5, minimum=0, maximum=1),
    ),
)
