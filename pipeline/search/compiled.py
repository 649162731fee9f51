"""Compile with Numba, and keep the machine code in a cache that cannot go stale or tear.

Numba's own cache misses edits to a callee in another file, and two processes that compile
different signatures of one function corrupt its index. So each kernel gets a cache entry of its
own, named by a digest of its argument types and of every source file in the search core.
"""

import functools
import hashlib
import os
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
import platformdirs
from numba.core.typing.collections import NamedTupleAttribute
from numba.core.typing.templates import infer_getattr
from numba.extending import overload, overload_method, register_jitable

P = ParamSpec("P")
R = TypeVar("R")

# Kernels work in arrays that their callers own. Without Numba's runtime they cannot allocate,
# and pay for no reference counts.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
# No Python wrapper is ever called for these, and building one takes most of the compiler's time.
_INLINE = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}

if "NUMBA_CACHE_DIR" not in os.environ:
    # Site-packages may be read-only.
    os.environ["NUMBA_CACHE_DIR"] = str(platformdirs.user_cache_path("hstar") / "kernels")
    numba.core.config.reload_config()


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
    digest = hashlib.sha256(_source_digest() + repr(signature).encode()).hexdigest()[:16]
    twin = types.FunctionType(function.__code__, function.__globals__)
    twin.__qualname__ = f"{function.__name__}_{digest}"
    compiled = numba.njit(nogil=True, cache=True, **_OPTIONS)(twin)
    try:
        compiled.compile(signature)
    except OSError:
        # A full disk loses the cache entry, which is written last, but not the code.
        if not compiled.signatures:
            raise
    return compiled


@functools.cache
def _source_digest() -> bytes:
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
