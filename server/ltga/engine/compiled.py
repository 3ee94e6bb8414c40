"""A fitness function that kernels call directly, with no Python in between."""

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
from ltga.core.problem import Problem
from ltga.core.text import describe
from ltga.engine.additive.whole import pack, sum_terms
from ltga.engine.individual import not_finite
from ltga.engine.kernels.arrays import Bytes, Doubles, Longs, read_only
from ltga.engine.kernels.intrinsics import FITNESS_SIGNATURE


@dataclass(frozen=True)
class CompiledFunction:
    dispatcher: Any  # of FITNESS_SIGNATURE; it keeps the code alive
    integers: Longs
    reals: Doubles

    @classmethod
    def of(cls, problem: Problem) -> "CompiledFunction":
        if problem.terms is not None:
            return cls(sum_terms, *pack(problem.terms))
        integers = np.require(problem.integers, np.int64, ["C", "W"]).ravel()
        reals = np.require(problem.reals, np.float64, ["C", "W"]).ravel()
        return cls(_adapted(problem.function), integers, reals)

    @property
    def address(self) -> int:
        compiled = self.dispatcher.get_compile_result(FITNESS_SIGNATURE)
        return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))

    def explain(self, solution: Bytes) -> str:
        """Why an evaluation failed. Only a call from Python can say what was raised."""
        try:
            return not_finite(*self.dispatcher(read_only(solution), self.integers, self.reals))
        except Exception as error:
            return describe(error)


def is_compiled(problem: Problem) -> bool:
    if isinstance(problem.function, CFunc):
        raise SpecError("a cfunc hides its exceptions and answers 0; use numba.njit instead")
    return is_jitted(problem.function) and not problem.batch


@lru_cache(maxsize=16)
def _adapted(function: Any) -> Any:
    """The function itself if it has the one signature, or else a wrapper that does."""

    def with_data(solution: Bytes, integers: Longs, reals: Doubles) -> Any:
        return _as_pair(function(solution, integers, reals))

    def alone(solution: Bytes, integers: Longs, reals: Doubles) -> Any:
        return _as_pair(function(solution.astype(np.int64)))

    try:
        if not takes_data(function):
            return numba.njit(FITNESS_SIGNATURE)(alone)
        if FITNESS_SIGNATURE.args not in function.overloads:
            function.compile(FITNESS_SIGNATURE.args)
        returns = function.overloads[FITNESS_SIGNATURE.args].signature.return_type
        if returns == FITNESS_SIGNATURE.return_type:
            return function
        return numba.njit(FITNESS_SIGNATURE)(with_data)
    except (NumbaError, RuntimeError) as error:
        cause = " ".join(str(error).split())
        raise SpecError(f"numba cannot compile the fitness function: {cause:.500}") from error


def _as_pair(answer: Any) -> Any:
    raise NotImplementedError("only for compiled code")


def _compile_as_pair(answer: Any) -> Any:
    if isinstance(answer, numba.types.BaseTuple) and len(answer) == 2:
        return lambda answer: (np.float64(answer[0]), np.float64(answer[1]))
    if isinstance(answer, numba.types.IterableType | numba.types.NoneType):
        raise SpecError(f"the function must return a fitness or (fitness, violation), not {answer}")
    return lambda answer: (np.float64(answer), 0.0)


overload(_as_pair, strict=False)(_compile_as_pair)
