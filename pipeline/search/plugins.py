"""Users' Python files. One runs only if the operator gave it, and is matched by its digest."""

import functools
import hashlib
import sys
import types
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.errors import InputError, UnfitHostError

Plugins = Mapping[str, Path]
"""The files that may run here, by SHA-256."""


class Reference(NamedTuple):
    """A class or function in one version of a file."""

    file: str
    name: str
    digest: str

    def __str__(self) -> str:
        return f"{self.file}:{self.name}@{self.digest}"


def allow(paths: Iterable[Path]) -> dict[str, Path]:
    return {_digest(_read(path)): path for path in paths}


def file_of(text: str) -> Path | None:
    """The file in `FILE.py:NAME`, or None if `text` is not of that form."""
    file, _, name = text.rpartition(":")
    return Path(file).expanduser() if file.endswith(".py") and name.isidentifier() else None


def pin(text: str) -> Reference | None:
    """The reference that `FILE.py:NAME` makes now, or that `str(reference)` made before."""
    plain, _, digest = text.rpartition("@")
    if len(digest) == 64 and (path := file_of(plain)):
        return Reference(path.name, plain.rpartition(":")[2], digest)
    if path := file_of(text):
        return Reference(path.name, text.rpartition(":")[2], _digest(_read(path)))
    return None


def load(reference: Reference, plugins: Plugins) -> Any:
    if reference.digest not in plugins:
        raise UnfitHostError(
            f"this host was not given the plug-in {reference.file} with SHA-256 "
            f"{reference.digest}; give it with --plugin FILE"
        )
    found = getattr(_module(plugins[reference.digest], reference.digest), reference.name, None)
    if not callable(found):
        raise InputError(f"{reference.file} has no class or function named {reference.name}")
    return found


def blame(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


@functools.cache
def _module(path: Path, digest: str) -> types.ModuleType:
    # The bytes that are checked are the bytes that run.
    source = _read(path)
    if _digest(source) != digest:
        raise UnfitHostError(f"the plug-in {path} has changed since this host was given it")
    module = sys.modules[f"plugin_{digest}"] = types.ModuleType(f"plugin_{digest}")
    module.__file__ = str(path)
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"{path.name} failed to load: {blame(error)}") from error
    return module


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _digest(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()
