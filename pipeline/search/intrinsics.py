"""Machine instructions that Numba does not expose. They work in compiled code only."""

import time
from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from pipeline.search.compiled import inlined

signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)
"""An unsigned index spares the test for a negative one."""

_THREAD_CLOCK = time.CLOCK_THREAD_CPUTIME_ID
_I1, _I8, _I32, _I64 = (ir.IntType(bits) for bits in (1, 8, 32, 64))


def _instruction(signature: Any) -> Callable[[Callable[..., Any]], Callable[..., int]]:
    """Turn a function that emits LLVM for up to three integers into one that kernels call."""

    def define(emit: Callable[..., Any]) -> Callable[..., int]:
        typed = signature, lambda _context, builder, _signature, args: emit(builder, *args)
        by_arity = [
            lambda _: typed,
            lambda _, a: typed,
            lambda _, a, b: typed,
            lambda _, a, b, c: typed,
        ]
        return cast(Callable[..., int], intrinsic(by_arity[len(signature.args)]))

    return define


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    shape = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), args)


@_instruction(types.int64(types.int64))
def count_ones(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@_instruction(types.int64(types.int64))
def trailing_zeros(builder: Any, word: Any) -> Any:
    return builder.cttz(word, _I1(0))


@_instruction(types.int64(types.int64))
def load_byte(builder: Any, address: Any) -> Any:
    return builder.zext(builder.load(builder.inttoptr(address, _I8.as_pointer())), _I64)


@_instruction(types.int64(types.int64))
def load_uint32(builder: Any, address: Any) -> Any:
    return builder.zext(builder.load(builder.inttoptr(address, _I32.as_pointer())), _I64)


@_instruction(types.int64(types.int64, types.int64))
def store_uint32(builder: Any, address: Any, value: Any) -> Any:
    """The address need not be aligned."""
    pointer = builder.inttoptr(address, _I32.as_pointer())
    builder.store(builder.trunc(value, _I32), pointer, align=1)
    return address


@_instruction(types.int64(types.int64))
def load_shared_byte(builder: Any, address: Any) -> Any:
    """Read a byte that another thread writes: the compiler cannot lift this out of a loop."""
    pointer = builder.inttoptr(address, _I8.as_pointer())
    return builder.zext(builder.load_atomic(pointer, "monotonic", 1), _I64)


@_instruction(types.int64(types.int64, types.int64, types.int64))
def copy_bytes(builder: Any, target: Any, source: Any, count: Any) -> Any:
    """Unlike a loop, this promises that the two do not overlap, and so uses vector registers."""
    pointers = (builder.inttoptr(address, _I8.as_pointer()) for address in (target, source))
    _call(builder, "llvm.memcpy.p0.p0.i64", ir.VoidType(), *pointers, count, _I1(0))
    return target


@_instruction(types.int64(types.int64, types.int64, types.int64))
def reflect_bytes(builder: Any, target: Any, source: Any, limit: Any) -> Any:
    """Copy 16 bytes at once. Each that is below `limit` becomes `limit - 1 - byte`."""
    vector = ir.VectorType(_I8, 16)
    found = builder.load(builder.inttoptr(source, vector.as_pointer()), align=1)
    first = builder.insert_element(vector(None), builder.trunc(limit, _I8), _I32(0))
    limits = builder.shuffle_vector(first, first, ir.VectorType(_I32, 16)(None))
    reflected = builder.add(limits, builder.not_(found))
    chosen = builder.select(builder.icmp_unsigned("<", found, limits), reflected, found)
    builder.store(chosen, builder.inttoptr(target, vector.as_pointer()), align=1)
    return target


@_instruction(types.int64(types.int64, types.int64))
def set_shared_bits(builder: Any, address: Any, bits: Any) -> Any:
    """Set bits of a word in which other threads may be setting theirs."""
    builder.atomic_rmw("or", builder.inttoptr(address, _I64.as_pointer()), bits, "monotonic")
    return address


@_instruction(types.int64())
def publish_writes(builder: Any) -> Any:
    """A thread that sees a later write will also see every earlier one."""
    builder.fence("release")
    return _I64(0)


def _prefetch(builder: Any, address: Any, nearness: int) -> Any:
    pointer, for_reading, data = builder.inttoptr(address, _I8.as_pointer()), _I32(0), _I32(1)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, for_reading, _I32(nearness), data)
    return address


@_instruction(types.int64(types.int64))
def prefetch(builder: Any, address: Any) -> Any:
    """Into the second level of the cache, which can wait for more lines at once than the first."""
    return _prefetch(builder, address, 2)


@_instruction(types.int64(types.int64))
def prefetch_near(builder: Any, address: Any) -> Any:
    """Into the first level, for a line that is needed soon."""
    return _prefetch(builder, address, 3)


@_instruction(types.int64(types.int32))
def _read_clock(builder: Any, clock: Any) -> Any:
    timespec = cgutils.alloca_once(builder, ir.LiteralStructType([_I64, _I64]))
    _call(builder, "clock_gettime", _I32, clock, timespec)
    seconds, nanoseconds = (builder.extract_value(builder.load(timespec), i) for i in (0, 1))
    return builder.add(builder.mul(seconds, _I64(10**9)), nanoseconds)


@inlined
def cpu_seconds() -> float:
    """This thread's processor time, which a busy or sleeping host does not inflate."""
    return _read_clock(_THREAD_CLOCK) * 1e-9
