"""A user's njit function, made callable from kernels through its address."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numba
import numpy as np
from numba.core.ccallback import CFunc
from numba.core.errors import NumbaError
from numba.extending import is_jitted, overload

from ltga.core.errors import SpecError
from ltga.core.function import takes_data
from ltga.engine.kernels.arrays import Bytes, Doubles, Longs
from ltga.engine.kernels.compile import compiling
from ltga.engine.kernels.intrinsics import FITNESS_SIGNATURE


@dataclass(frozen=True)
class MachineCode:
    """Of FITNESS_SIGNATURE. It lives as long as `call`, which is the same code for Python."""

    call: Callable[[Bytes, Longs, Doubles], tuple[float, float]]
    address: int
    starts_threads: bool  # by parallel=True; two calls at once can then abort the process


def is_njit(function: object) -> bool:
    if isinstance(function, CFunc):
        raise SpecError("a cfunc hides its exceptions and answers 0; use numba.njit instead")
    return bool(is_jitted(function))


@lru_cache(maxsize=16)
def machine_code(function: Any) -> MachineCode:
    """A function of the solution alone needs room for it as the `integers`."""
    try:
        with compiling():
            adapted = _adapted(function)
    except (NumbaError, RuntimeError) as error:
        cause = " ".join(str(error).split())
        raise SpecError(f"numba cannot compile the fitness function: {cause:.500}") from error
    compiled = adapted.overloads[FITNESS_SIGNATURE.args]
    address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    called = {each.name for each in compiled.library._get_module_for_linking().functions}
    return MachineCode(adapted, address, starts_threads="numba_parallel_for" in called)


def _adapted(function: Any) -> Any:
    """The function itself if it has the one signature, or else a wrapper that does."""

    def with_data(solution: Bytes, integers: Longs, reals: Doubles) -> Any:
        return _as_pair(function(solution, integers, reals))

    def alone(solution: Bytes, room: Longs, reals: Doubles) -> Any:
        # A new array would never be freed if the function raised.
        for variable in range(len(solution)):
            room[variable] = solution[variable]
        return _as_pair(function(room))

    if not takes_data(function):
        return numba.njit(FITNESS_SIGNATURE)(alone)
    if FITNESS_SIGNATURE.args not in function.overloads:
        function.compile(FITNESS_SIGNATURE.args)
    returns = function.overloads[FITNESS_SIGNATURE.args].signature.return_type
    if returns == FITNESS_SIGNATURE.return_type:
        return function
    return numba.njit(FITNESS_SIGNATURE)(with_data)


def _as_pair(answer: Any) -> Any:
    raise NotImplementedError("only for compiled code")


def _compile_as_pair(answer: Any) -> Any:
    if isinstance(answer, numba.types.BaseTuple) and len(answer) == 2:
        return lambda answer: (np.float64(answer[0]), np.float64(answer[1]))
    if isinstance(answer, numba.types.IterableType | numba.types.NoneType):
        raise SpecError(f"the function must return a fitness or (fitness, violation), not {answer}")
    return lambda answer: (np.float64(answer), 0.0)


overload(_as_pair, strict=False)(_compile_as_pair)
