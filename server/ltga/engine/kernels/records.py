"""Named numbers that Python and kernels both change in place."""

from inspect import get_annotations
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # NumPy's stubs call its scalars final.
    _Scalar = object
else:
    _Scalar = np.void


class Record(_Scalar):
    """Declare the fields as annotations. They begin as zeros, or as `stored` has them.

    NumPy's own np.record is untyped, and takes ten times as long to look up an attribute.
    """

    _layout: ClassVar[np.dtype[np.void]]

    def __init_subclass__(cls) -> None:
        fields = get_annotations(cls, eval_str=True)
        cls._layout = np.dtype((cls, np.dtype(list(fields.items()), align=True)))
        for name in fields:
            setattr(cls, name, _attribute(name))

    def __new__(cls, stored: NDArray[np.void] | None = None) -> Self:
        room = np.zeros(1, cls._layout)
        if stored is not None:
            room[:] = stored
        record: Self = room[0]
        return record

    def __init__(self, stored: NDArray[np.void] | None = None) -> None:
        pass


def _attribute(name: str) -> property:
    def write(record: Any, value: float) -> None:
        record[name] = value

    return property(lambda record: record[name].item(), write)
