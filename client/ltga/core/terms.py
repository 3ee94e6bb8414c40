"""An additive objective: a sum of small terms, in flat arrays."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Terms:
    """Term `t` is one entry of `values`, picked by a linear function of its variables:

        values[bases[t] + sum(strides[j] * x[members[j]] for j in range(starts[t], starts[t + 1]))]

    A full table has C-order strides. A clause of any length has strides of +1 and -1, so its
    entry is picked by the number of true literals. A term with no members is a constant. No
    variable appears twice in one term. `violations` is empty, or lies beside `values` and adds
    up to the constraint violation in the same way.
    """

    starts: NDArray[np.int64]
    members: NDArray[np.int32]
    strides: NDArray[np.int32]
    bases: NDArray[np.int32]
    values: NDArray[np.float64]
    violations: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))

    def __len__(self) -> int:
        return len(self.bases)
