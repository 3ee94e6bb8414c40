"""Short names for kernels' arrays. Unsigned indices skip numba's check for negative ones."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Bytes = NDArray[np.uint8]
Indices = NDArray[np.uint32]
Words = NDArray[np.uint64]
Shorts = NDArray[np.int16]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


def aligned(count: int, kind: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line, as a vector that straddles two is slow."""
    size = count * np.dtype(kind).itemsize
    room = np.zeros(size + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:size].view(kind)


def read_only(array: Bytes) -> Bytes:
    view = array.view()
    view.flags.writeable = False
    return view
