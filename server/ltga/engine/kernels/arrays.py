"""Short names for kernels' arrays. Unsigned indices skip numba's check for negative ones."""

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Indices = NDArray[np.uint32]
Words = NDArray[np.uint64]
Shorts = NDArray[np.int16]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]


def read_only(array: Bytes) -> Bytes:
    view = array.view()
    view.flags.writeable = False
    return view
