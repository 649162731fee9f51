"""Compile with Numba: entry points, the helpers that they inline, and methods of tuples."""

import functools
import types
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.compiler import Flags
from numba.core.targetconfig import ConfigStack
from numba.core.typing import templates
from numba.core.typing.collections import NamedTupleAttribute

from pipeline.search import kernel_cache

P = ParamSpec("P")
R = TypeVar("R")

# Kernels work in arrays that their callers own. Without Numba's runtime they cannot allocate,
# and pay for no reference counts.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# No Python wrapper is ever called for these, and building one takes most of the compiler's time.
_INLINE = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """Make `function` callable from kernels, at no cost."""
    return compiled_as(lambda *_, **__: function)(function)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Make `function` a compiled entry point, called from Python, that releases the GIL."""

    @functools.wraps(function)
    def call(*args: Any) -> Any:
        return specialise(function, *args)(*args)

    return cast(Callable[P, R], call)


def specialise(function: Callable[..., R], *args: Any) -> Callable[..., R]:
    """`function`, compiled for the types of `args`. Keep it to skip that lookup per call."""
    return cast(Callable[..., R], _specialise(function, tuple(map(numba.typeof, args))))


def compiled_as(choose: Callable[..., Any]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """In kernels, replace a function by the one that `choose` returns for its arguments' types."""

    def register(function: Callable[P, R]) -> Callable[P, R]:
        template = templates.make_overload_template(function, choose, _INLINE, False, "never")
        shared = type(template.__name__, (_CompiledOnce, template), {})
        templates.infer_global(function, numba.types.Function(templates.infer(shared)))
        return function

    return register


def expose_method(declared: Callable[..., Any]) -> None:
    """Let kernels call the method of this name and signature on any NamedTuple that has it."""

    @functools.wraps(declared)
    def choose(owner: Any, *_: Any) -> Any:
        return getattr(owner.instance_class, declared.__name__, None)

    kind, name = numba.types.BaseNamedTuple, declared.__name__
    templates.infer_getattr(templates.make_overload_method_template(kind, name, choose, "never"))
    compiled_as(choose)(choose)


class _CompiledOnce:
    """Mixed into an overload's template, so that kernels and helpers share its compiled code.

    Numba would compile it again for each set of options that a caller has, though it uses its own.
    """

    def _get_impl(self, args: Any, kwargs: Any) -> Any:
        with ConfigStack().enter(Flags()):
            return super()._get_impl(args, kwargs)  # type: ignore[misc]


# An exposed method would hide every tuple's field of that name, unless fields are looked up first.
for _kind in (numba.types.NamedTuple, numba.types.NamedUniTuple):
    templates.infer_getattr(type("Fields", (NamedTupleAttribute,), {"key": _kind}))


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
