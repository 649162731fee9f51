"""Keep machine code on disk, where it can neither go stale nor be run when damaged.

Numba's own cache misses edits to a callee in another file, trusts whatever it reads, and has an
index that two processes can corrupt. Here a kernel is one file, named by a digest of all that
its code depends on. The file is a SHA-256 followed by what that is the checksum of.

The arrays that kernels need, and that are slow to work out, are kept in the same way.
"""

import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from db.locks import PULSE_SECONDS, Lock, done_once

T = TypeVar("T")

_CHECKSUM_BYTES = 32
_PULSES_OF_THE_LIVING = 5
_LARGEST_RESULT = 32 << 20
# Read on import, since an upgrade may replace the files under a process that still runs the old.
_CORE = hashlib.sha256(
    b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py")))
).hexdigest()


def entry_name(function: Callable[..., Any], signature: tuple[Any, ...]) -> str:
    # Hosts of different kinds may share a home folder.
    processor = cpu_target.target_context.codegen().magic_tuple()
    tools = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
    own_source = Path(function.__code__.co_filename).read_bytes()
    inputs = _CORE, own_source, function.__qualname__, signature, processor, tools
    return f"{function.__name__}_{hashlib.sha256(repr(inputs).encode()).hexdigest()[:24]}"


def remembered(function: Callable[..., T]) -> Callable[..., T]:
    """As `functools.cache`, but for later processes too. The arguments are whole numbers."""

    @functools.cache
    @functools.wraps(function)
    def recall(*numbers: int) -> T:
        file = _folder() / f"{entry_name(function, numbers)}.arrays"
        if stored := _read(file):
            return cast(T, pickle.loads(stored))
        result = function(*numbers)
        if len(content := pickle.dumps(result, protocol=5)) <= _LARGEST_RESULT:
            _write(file, content)
        return result

    return recall


class Entry(NullCache):  # type: ignore[misc]
    """A dispatcher's cache. One that cannot be read or written costs only a compilation."""

    def __init__(self, name: str) -> None:
        self._file = _folder() / f"{name}.kernel"

    def fill_once(self, compile_and_save: Callable[[], object]) -> None:
        """Of all the processes that lack this kernel, one compiles it while the others wait."""
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            done_once(Lock(self._file.with_suffix(".lock")), self._file.exists, compile_and_save)

    def load_overload(self, signature: tuple[Any, ...], context: Any) -> Any:
        if not (code := _read(self._file)):
            return None
        # Numba would load all that it needs to compile, but machine code links only to this.
        rtsys.initialize(context)
        compiled = CompileResult._rebuild(context, *pickle.loads(code))
        # Two types can be written alike, and then they share a name.
        return compiled if compiled.signature.args == tuple(signature) else None

    def save_overload(self, signature: tuple[Any, ...], compiled: Any) -> None:
        # Code that holds addresses of this process leaves an empty entry, for which none waits.
        code = b"" if compiled.library.has_dynamic_globals else dumps(compiled._reduce())
        _write(self._file, code)


def is_compiling() -> bool:
    """Whether any process that shares the cache is."""
    marks = (mark for path in _folder().glob("*.lock") for mark in Lock(path).marks())
    return any(mark.age < _PULSES_OF_THE_LIVING * PULSE_SECONDS for mark in marks)


def _folder() -> Path:
    default = platformdirs.user_cache_path("hstar") / "kernels"
    return Path(os.environ.get("NUMBA_CACHE_DIR") or default)


def _read(file: Path) -> bytes | None:
    """None if it is missing or damaged."""
    with suppress(OSError), file.open("rb", buffering=0) as opened:
        checksum, content = opened.read(_CHECKSUM_BYTES), opened.read()
        if hashlib.sha256(content).digest() == checksum:
            return content
    return None


def _write(file: Path, content: bytes) -> None:
    draft = file.with_suffix(f".{os.urandom(8).hex()}")
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(hashlib.sha256(content).digest() + content)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
