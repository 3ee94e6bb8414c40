"""How much a batch may hold, so that it stays within the 4 MiB that gRPC accepts by default."""

import functools
import json
from collections.abc import Sequence
from typing import NamedTuple

from ltga.core.variables import Variables

MAX_BATCH_BYTES = 2**20  # of candidates
ROOM = 2**22 - 2**16  # the rest is for the ids
FRAMING_BYTES = 16  # around each named variable


class Capacity(NamedTuple):
    candidates: int
    lists_all_values: bool  # or else a batch lists only those that its candidates take


def values_json(values: Sequence[object]) -> str:
    return json.dumps(values, separators=(",", ":"))


@functools.lru_cache(maxsize=16)
def capacity_of(variables: Variables) -> Capacity:
    count, named = len(variables), variables.named or {}
    room = ROOM - sum(len(name.encode()) + FRAMING_BYTES for name in named)
    beside_values = room - sum(len(values_json(values)) for values in named.values())
    if beside_values >= count or not named:
        return Capacity(max(1, min(MAX_BATCH_BYTES, beside_values) // count), True)
    longest = sum(max(len(values_json([value])) for value in values) for values in named.values())
    return Capacity(max(1, min(MAX_BATCH_BYTES // count, room // (count + longest))), False)
