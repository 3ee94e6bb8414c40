"""State as MessagePack: dataclasses, tuples and arrays, never code."""

import io
from inspect import isclass
from typing import Any, TypeVar

import msgspec
import numpy as np

from ltga.engine.kernels.records import Record

State = TypeVar("State")


def encode(state: Any) -> bytes:
    return msgspec.msgpack.encode(state, enc_hook=_from_array)


def decode(data: bytes, kind: type[State]) -> State:
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_to_array)


def _from_array(array: Any) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()


def _to_array(kind: type, stored: bytes) -> Any:
    array = np.load(io.BytesIO(stored), allow_pickle=False)
    return kind(array) if isclass(kind) and issubclass(kind, Record) else array
