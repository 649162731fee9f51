"""A prefetch for a search that has only a few reads in flight."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _into_first_level(_typing: Any, address: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        pointer = builder.inttoptr(args[0], ir.IntType(8).as_pointer())
        for_reading, every_level, data = map(ir.IntType(32), (0, 3, 1))
        shape = ir.FunctionType(ir.VoidType(), [pointer.type, *[data.type] * 3])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [pointer, for_reading, every_level, data])
        return args[0]

    return types.int64(types.int64), emit


prefetch_near = cast(Callable[[int], int], intrinsic(_into_first_level))
"""Unlike `intrinsics.prefetch` it fills the first level of cache, which many reads would flood."""
