"""Decorators for kernels. None may allocate, which frees them all of reference counting."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import overload_method

from ltga.engine.kernels.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
_methods: defaultdict[str, dict[type, Callable[..., Any]]] = defaultdict(dict)


def kernel(function: Function) -> Function:
    """Callable from Python: compiled on first use, cached on disk, and run without the GIL."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    # A run's clock stops while this lock is held, and typing a first call is part of loading.
    for first_call in ("typeof_pyval", "_compile_for_args"):
        setattr(dispatcher, first_call, global_compiler_lock(getattr(dispatcher, first_call)))
    with suppress(RuntimeError):  # No folder is writable, so every process compiles.
        dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Callable from kernels only."""
    return cast(Function, numba.njit(**_INNER_OPTIONS)(function))


def subroutine(function: Function) -> Function:
    """As `inlined`, for one that is too long to compile again at each call."""
    return cast(Function, numba.njit(**{**_INNER_OPTIONS, "forceinline": False})(function))


def inlined_methods(cls: Class) -> Class:
    """Lets kernels call a NamedTuple's methods, so that one kernel serves several such classes."""
    for name, method in vars(cls).items():
        if isfunction(method) and not name.startswith("_"):
            if name not in _methods:
                _register(name, method)
            _methods[name][cls] = method
    return cls


def _register(name: str, first: Callable[..., Any]) -> None:
    @wraps(first)  # numba binds arguments by this signature.
    def choose(self: Any, *arguments: Any) -> Any:
        return _methods[name].get(self.instance_class)

    options = {"jit_options": _INNER_OPTIONS, "strict": False}
    overload_method(numba.types.BaseNamedTuple, name, **options)(choose)
