"""With an empty cache, the tests' many processes would all compile the same kernels at once."""

import functools
import os
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pipeline.search import compiled, kernel_cache

_PATIENCE_SECONDS = 30
"""The process that is compiling may be one that a test has frozen."""


def compile_each_once() -> None:
    """From now on, wait for any process that is compiling the same kernel, and load its result."""
    specialise = compiled._specialise.__wrapped__
    locks = Path(tempfile.gettempdir(), f"hstar-kernels-{os.getuid()}")

    @functools.cache
    def in_turn(function: Any, signature: tuple[Any, ...]) -> Any:
        name = kernel_cache.entry_name(function, signature)
        with ExitStack() as stack:
            with suppress(Timeout):
                stack.enter_context(FileLock(locks / name[-2:], _PATIENCE_SECONDS))
            return specialise(function, signature)

    compiled._specialise = in_turn
