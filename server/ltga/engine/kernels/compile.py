"""Decorators for kernels. None may allocate, which frees them all of reference counting."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.datamodel.models import TupleModel
from numba.extending import overload_method, register_model, typeof_impl

from ltga.engine.kernels.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True, "forceinline": True}
_methods: defaultdict[str, dict[type, Callable[..., Any]]] = defaultdict(dict)


def kernel(function: Function) -> Function:
    """Callable from Python: compiled on first use, cached on disk, and run without the GIL."""
    dispatcher = _dispatcher(function, nogil=True, **_OPTIONS)
    for first_call in ("typeof_pyval", "_compile_for_args"):
        setattr(dispatcher, first_call, compiling()(getattr(dispatcher, first_call)))
    with suppress(RuntimeError):  # No folder is writable, so every process compiles.
        dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Callable from kernels only."""
    return cast(Function, _dispatcher(function, **_INNER_OPTIONS))


def subroutine(function: Function) -> Function:
    """As `inlined`, for one that is too long to compile again at each call."""
    return cast(Function, _dispatcher(function, **{**_INNER_OPTIONS, "forceinline": False}))


def inlined_methods(cls: Class) -> Class:
    """Lets kernels call a NamedTuple's methods, so that one kernel serves several such classes."""

    def type_of(value: tuple[Any, ...], context: Any) -> Any:
        return _TupleWithMethods([typeof_impl(field, context) for field in value], cls)

    typeof_impl.register(cls, type_of)
    for name, method in vars(cls).items():
        if isfunction(method) and not name.startswith("_"):
            if name not in _methods:
                _register(name, method)
            _methods[name][cls] = method
    return cls


@contextmanager
def compiling() -> Iterator[None]:
    """Holds numba's lock, which stops a run's clock, and sets NUMBA_DISABLE_JIT aside.

    That switch is for debugging one's own functions. Kernels cannot run as plain Python.
    """
    with global_compiler_lock:
        disabled, numba.config.DISABLE_JIT = numba.config.DISABLE_JIT, False
        try:
            yield
        finally:
            numba.config.DISABLE_JIT = disabled


def _dispatcher(function: Callable[..., Any], **options: object) -> Any:
    with compiling():
        return numba.njit(**options)(function)


class _TupleWithMethods(numba.types.NamedTuple):  # type: ignore[misc]
    """A numba type of our own: methods on numba's would hide the fields of everyone's tuples."""

    def __new__(cls, *arguments: object) -> "_TupleWithMethods":
        return object.__new__(cls)


register_model(_TupleWithMethods)(TupleModel)


def _register(name: str, first: Callable[..., Any]) -> None:
    @wraps(first)  # numba binds arguments by this signature.
    def choose(self: Any, *arguments: Any) -> Any:
        return _methods[name].get(self.instance_class)

    options = {"jit_options": _INNER_OPTIONS, "strict": False}
    overload_method(_TupleWithMethods, name, **options)(choose)
