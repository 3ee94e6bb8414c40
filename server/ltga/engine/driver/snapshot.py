"""State as MessagePack: dataclasses, tuples and arrays, never code."""

from typing import Any, TypeVar

import msgspec
import numpy as np

State = TypeVar("State")


def encode(state: Any) -> bytes:
    return msgspec.msgpack.encode(state, enc_hook=_from_array)


def decode(data: bytes, kind: type[State]) -> State:
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_to_array)


def _from_array(array: Any) -> Any:
    return array.dtype.str, array.shape, array.tobytes()


def _to_array(kind: type, stored: Any) -> Any:
    dtype, shape, data = stored
    return np.frombuffer(data, dtype).reshape(shape).copy()
