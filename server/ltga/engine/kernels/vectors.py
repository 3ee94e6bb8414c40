"""A vector of 32 short integers as one numba value. LLVM splits it to fit any processor."""

from collections.abc import Callable
from typing import Any, NewType

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from ltga.engine.kernels.arrays import Shorts

Vector = NewType("Vector", object)

WIDTH = 32
_SHORTS = ir.VectorType(ir.IntType(16), WIDTH)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Vector")


_vector = _VectorType()
register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _SHORTS))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), _SHORTS.as_pointer())


def _load(typing: Any, array: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=2)

    return _vector(types.int16[::1], types.int64), generate


def _store(typing: Any, array: Any, start: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=2)
        return context.get_dummy_value()

    return types.none(types.int16[::1], types.int64, _vector), generate


def _repeat(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_SHORTS(None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))

    return _vector(types.int16), generate


def _negate_below(typing: Any, vector: Any, left: Any, right: Any) -> Any:
    """`vector`, negated wherever `left < right`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        below = builder.icmp_signed("<", arguments[1], arguments[2])
        return builder.select(below, builder.sub(_SHORTS(None), arguments[0]), arguments[0])

    return _vector(_vector, _vector, _vector), generate


def _multiply(typing: Any, left: Any, right: Any) -> Any:
    return _vector(_vector, _vector), lambda context, builder, _, pair: builder.mul(*pair)


def _add(typing: Any, left: Any, right: Any) -> Any:
    return _vector(_vector, _vector), lambda context, builder, _, pair: builder.add(*pair)


load: Callable[[Shorts, int], Vector] = intrinsic(_load)
store: Callable[[Shorts, int, Vector], None] = intrinsic(_store)
repeat: Callable[[np.int16], Vector] = intrinsic(_repeat)
add: Callable[[Vector, Vector], Vector] = intrinsic(_add)
multiply: Callable[[Vector, Vector], Vector] = intrinsic(_multiply)
negate_below: Callable[[Vector, Vector, Vector], Vector] = intrinsic(_negate_below)
