"""Machine instructions and calls that numba has no spelling for."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ltga.engine.kernels.arrays import Bytes, Doubles, Longs

FITNESS_SIGNATURE = types.UniTuple(types.float64, 2)(
    types.Array(types.uint8, 1, "C", readonly=True), types.int64[::1], types.float64[::1]
)


def _popcount(typing: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


def _load_flag(typing: Any, flag: Any) -> Any:
    """Reads `flag[0]` afresh; LLVM would hoist a plain read out of the loop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(flag)(context, builder, arguments[0])
        return builder.load_atomic(array.data, "monotonic", 1)

    return types.uint8(flag), generate


def _call_python(typing: Any, address: Any) -> Any:
    """Calls the Python object with this id(). What it raises unwinds the kernel."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        api = context.get_python_api(builder)
        gil = api.gil_ensure()
        returned = api.call_function_objargs(builder.inttoptr(arguments[0], api.pyobj), ())
        api.decref(returned)
        api.gil_release(gil)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, returned)):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return types.none(types.int64), generate


def _call_fitness(typing: Any, address: Any, solution: Any, integers: Any, reals: Any) -> Any:
    """Calls compiled code of FITNESS_SIGNATURE. If it raises, the fitness is NaN."""
    returns, takes = FITNESS_SIGNATURE.return_type, FITNESS_SIGNATURE.args

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = context.call_conv.get_function_type(returns, takes)
        function = builder.inttoptr(arguments[0], function_type.as_pointer())
        status, pair = context.call_conv.call_function(
            builder, function, returns, takes, arguments[1:]
        )
        with cgutils.if_unlikely(builder, status.is_python_exc):
            _clear_exception(context, builder)
        failure = ir.Constant.literal_array([ir.DoubleType()(float("nan"))] * 2)
        return builder.select(status.is_error, failure, pair)

    return returns(types.int64, *takes), generate


def _clear_exception(context: Any, builder: Any) -> None:
    """One from an objmode block. What is no Exception, such as Ctrl-C, unwinds the kernel."""
    api = context.get_python_api(builder)
    gil = api.gil_ensure()
    test = ir.FunctionType(ir.IntType(32), [api.pyobj])
    matches = cgutils.get_or_insert_function(builder.module, test, "PyErr_ExceptionMatches")
    exception = api.get_c_object("PyExc_Exception")
    is_ordinary = cgutils.is_not_null(builder, builder.call(matches, [exception]))
    with builder.if_then(is_ordinary):
        api.err_clear()
    api.gil_release(gil)
    with builder.if_then(builder.not_(is_ordinary)):
        context.call_conv.return_exc(builder)


popcount: Callable[[np.uint64], int] = intrinsic(_popcount)
load_flag: Callable[[Bytes], int] = intrinsic(_load_flag)
call_python: Callable[[int], None] = intrinsic(_call_python)
call_fitness: Callable[[int, Bytes, Longs, Doubles], tuple[float, float]] = intrinsic(_call_fitness)
