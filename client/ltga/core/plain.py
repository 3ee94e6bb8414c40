"""Any Python name or value as JSON, which is how a server, a file or another language knows it."""

import math
import re
from collections.abc import Iterable, Mapping
from enum import Enum
from typing import Any

import numpy as np

INT64 = range(-(2**63), 2**63)
DEEPEST = 8  # of nested lists, below which a value is only text

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def plain_value(value: Any, depth: int = 0) -> Any:
    """What JSON cannot hold becomes text, the same in every process."""
    match value:
        case Enum():
            return plain_value(value.value) if isinstance(value, str | int) else value.name
        case np.generic() | np.ndarray() if value.dtype.kind in "biufU":
            return plain_value(value.tolist(), depth)
        case None | bool():
            return value
        case str():
            return str(value)
        case int() if INT64[0] <= value <= INT64[-1]:
            return int(value)
        case float() if math.isfinite(value):
            return float(value)
        case list() | tuple() if depth < DEEPEST:
            return [plain_value(item, depth + 1) for item in value]
        case Mapping() if depth < DEEPEST:
            return {str(key): plain_value(item, depth + 1) for key, item in value.items()}
        case set() | frozenset():
            return sorted((plain_value(item, depth + 1) for item in value), key=repr)
    return getattr(value, "__qualname__", None) or _ADDRESS.sub("", repr(value))


def plain_names(names: Iterable[Any]) -> list[str]:
    """Distinct texts. A name that is text already stays as it is."""
    listed = list(names)
    taken = {name for name in listed if isinstance(name, str)}
    return [
        plain_value(name)
        if isinstance(name, str)
        else numbered_if_taken(_ADDRESS.sub("", str(name)), taken)
        for name in listed
    ]


def plain_mapping(values: Mapping[Any, Any]) -> dict[str, Any]:
    return dict(zip(plain_names(values), map(plain_value, values.values()), strict=True))


def numbered_if_taken(text: str, taken: set[str]) -> str:
    """The text, or else the first of "text #2", "text #3" that is free. It is then taken."""
    free, number = text, 1
    while free in taken:
        number += 1
        free = f"{text} #{number}"
    taken.add(free)
    return free
