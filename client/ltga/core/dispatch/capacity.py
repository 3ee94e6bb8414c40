"""How much a batch may hold, so that it stays within the 4 MiB that gRPC accepts by default."""

import functools
import json
from typing import Any, NamedTuple

from ltga.core.choice import Choice
from ltga.core.variables import Variables

MAX_BATCH_BYTES = 2**20  # of candidates
ROOM = 2**22 - 2**16  # the rest is for the ids
NUMBER_BYTES = 24  # the longest that a double or a 64-bit integer is as text
FRAMING_BYTES = 16  # around each named variable


class Capacity(NamedTuple):
    candidates: int
    lists_all_values: bool  # or else a batch lists only those that its candidates take


def values_json(values: object) -> str:
    return json.dumps(values, separators=(",", ":"))


@functools.lru_cache(maxsize=16)
def plain_forms(variables: Variables) -> dict[str, Any]:
    plain = variables.plain()
    return plain if isinstance(plain, dict) else {}


@functools.lru_cache(maxsize=16)
def capacity_of(variables: Variables) -> Capacity:
    if not variables.are_lists:
        return Capacity(_json_candidates(variables), False)
    count, named = len(variables), plain_forms(variables)
    room = ROOM - sum(len(name.encode()) + FRAMING_BYTES for name in named)
    beside_values = room - sum(len(values_json(values)) for values in named.values())
    if beside_values >= count or not named:
        return Capacity(max(1, min(MAX_BATCH_BYTES, beside_values) // count), True)
    longest = sum(max(len(values_json([value])) for value in values) for values in named.values())
    return Capacity(max(1, min(MAX_BATCH_BYTES // count, room // (count + longest))), False)


def _json_candidates(variables: Variables) -> int:
    """How many fit as JSON objects, beside the variables' own description."""
    room = ROOM - len(values_json(plain_forms(variables))) - FRAMING_BYTES * len(variables)
    each = len(values_json(variables.plain_names)) + FRAMING_BYTES
    for domain in variables.domains:
        texts = map(values_json, domain.plain_values) if isinstance(domain, Choice) else ()
        each += 1 + max(map(len, texts), default=NUMBER_BYTES)
    return max(1, min(MAX_BATCH_BYTES, room) // each)
