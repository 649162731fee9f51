"""Compile with Numba: entry points, the helpers that they inline, and methods of tuples."""

import functools
import types
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.typing.collections import NamedTupleAttribute
from numba.core.typing.templates import infer_getattr
from numba.extending import overload, overload_method, register_jitable

from pipeline.search import kernel_cache

P = ParamSpec("P")
R = TypeVar("R")

# Kernels work in arrays that their callers own. Without Numba's runtime they cannot allocate,
# and pay for no reference counts.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
# No Python wrapper is ever called for these, and building one takes most of the compiler's time.
_INLINE = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Make `function` callable from kernels, at no cost."""
    return cast(Callable[P, R], register_jitable(**_INLINE)(function))


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Make `function` a compiled entry point, called from Python, that releases the GIL."""

    @functools.wraps(function)
    def call(*args: Any) -> Any:
        return specialise(function, *args)(*args)

    return cast(Callable[P, R], call)


def specialise(function: Callable[..., R], *args: Any) -> Callable[..., R]:
    """`function`, compiled for the types of `args`. Keeping it spares each call their lookup."""
    return cast(Callable[..., R], _specialise(function, tuple(map(numba.typeof, args))))


def compiled_as(choose: Callable[..., Any]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """In kernels, replace a function by the one that `choose` returns for its arguments' types."""

    def register(function: Callable[P, R]) -> Callable[P, R]:
        overload(function, jit_options=_INLINE, strict=False)(choose)
        return function

    return register


def expose_method(declared: Callable[..., Any]) -> None:
    """Let kernels call the method of this name and signature on any NamedTuple that has it."""

    @functools.wraps(declared)
    def choose(owner: Any, *_: Any) -> Any:
        return getattr(owner.instance_class, declared.__name__, None)

    named_tuple = numba.types.BaseNamedTuple
    overload_method(named_tuple, declared.__name__, jit_options=_INLINE, strict=False)(choose)


# An exposed method would hide every tuple's field of that name, unless fields are looked up first.
for _kind in (numba.types.NamedTuple, numba.types.NamedUniTuple):
    infer_getattr(type("Fields", (NamedTupleAttribute,), {"key": _kind}))


@functools.cache
def _specialise(function: Any, signature: tuple[Any, ...]) -> Any:
    # Machine code is linked by name, so code from different processes needs different names.
    twin = types.FunctionType(function.__code__, function.__globals__)
    twin.__qualname__ = kernel_cache.entry_name(function, signature)
    compiled = numba.njit(nogil=True, **_OPTIONS)(twin)
    compiled._cache = kernel_cache.Entry(twin.__qualname__)
    compiled._cache.fill_once(lambda: compiled.compile(signature))
    compiled.compile(signature)  # loads it, unless this process has just compiled it
    return compiled
