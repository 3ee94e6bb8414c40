"""Named numbers that Python and kernels both change in place."""

from inspect import get_annotations
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # NumPy's stubs call its scalars final.
    _Scalar = object
else:
    _Scalar = np.void

_KINDS = int, float, np.uint64


class Record(_Scalar):
    """Declare the fields as annotations. They begin as zeros, or as `stored` has them.

    Each is an int, a float or a np.uint64. Python reaches them through memory views, which take
    a tenth of the time that NumPy's own fields do.
    """

    _layout: ClassVar[np.dtype[np.void]]
    _views: list[Any]  # of all its bytes, as each of the kinds

    def __init_subclass__(cls) -> None:
        fields = get_annotations(cls, eval_str=True)
        cls._layout = np.dtype((cls, np.dtype(list(fields.items()), align=True)))
        for place, (name, kind) in enumerate(fields.items()):
            setattr(cls, name, _attribute(place, kind))

    def __new__(cls, stored: NDArray[np.void] | None = None) -> Self:
        room = np.zeros(1, cls._layout)
        if stored is not None:
            room[:] = stored
        record: Self = room[0]
        record._views = [room.view(kind).data for kind in _KINDS]
        return record

    def __init__(self, stored: NDArray[np.void] | None = None) -> None:
        pass


def _attribute(place: int, kind: type) -> property:
    view, plain = _KINDS.index(kind), float if kind is float else int

    def write(record: Record, value: float) -> None:
        record._views[view][place] = plain(value)

    return property(lambda record: record._views[view][place], write)
