"""With an empty cache, compiling is the largest cost of the tests. This makes it smaller.

LLVM's options stay as a user has them. A lower NUMBA_OPT saves little, since most of the time is
spent in Python, and would leave the real machine code untested.
"""

import functools
import gc
import os
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pipeline.search import compiled, kernel_cache

_PATIENCE_SECONDS = 60
"""The process that is compiling may be one that a test has frozen."""
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def compile_cheaply() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)  # the compiler makes them by the million
    _compile_each_once()


def _compile_each_once() -> None:
    """Wait for any process that is compiling the same kernel, and load its result."""
    specialise = compiled._specialise.__wrapped__
    locks = Path(tempfile.gettempdir(), f"hstar-kernels-{os.getuid()}")

    @functools.cache
    def in_turn(function: Any, signature: tuple[Any, ...]) -> Any:
        name = kernel_cache.entry_name(function, signature)
        with ExitStack() as stack:
            with suppress(Timeout):  # a digest's last digits keep the files few
                stack.enter_context(FileLock(locks / name[-3:], _PATIENCE_SECONDS))
            return specialise(function, signature)

    compiled._specialise = in_turn
