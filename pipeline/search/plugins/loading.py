"""A user's file runs only if the operator gave it, and is matched by its digest."""

import hashlib
import sys
import types
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.errors import InputError, UnfitHostError
from pipeline.search.plugins import live
from pipeline.search.plugins.watching import Watch

DECLARATION = "HSTAR_INPUTS"
"""In a plug-in: every file or folder that it depends on, for which its author vouches."""


class Reference(NamedTuple):
    """A class or function in one version of a file, or one that is `live`."""

    file: str
    name: str
    digest: str

    @property
    def version(self) -> str:
        return f"{self.file}@{self.digest[:12]}"

    def __str__(self) -> str:
        return f"{self.file}:{self.name}@{self.digest}"


class Plugins:
    """The files that may run here. Each is run when it is first needed, once for this object."""

    def __init__(self, paths: Iterable[Path] = ()) -> None:
        self.paths = tuple(paths)
        self.watches: dict[str, Watch] = {}
        """What each version of a file has read, once it has run."""
        self._modules: dict[str, types.ModuleType] = {}

    def load(self, reference: Reference) -> tuple[Any, Watch]:
        """The class or function, and the watch under which to call it."""
        version = reference.version
        if reference.file == live.PLACE:
            function = live.find(reference.name, reference.digest)
            return function, self.watches.setdefault(version, live.Unwatched(reference.name))
        if version not in self._modules:
            self._modules[version], self.watches[version] = _run(*self._find(reference))
        found = getattr(self._modules[version], reference.name, None)
        if not callable(found):
            raise InputError(f"{reference.file} has no class or function named {reference.name}")
        return found, self.watches[version]

    def source(self, reference: Reference) -> bytes:
        watch = self.watches.get(reference.version)
        return watch.source if watch else self._find(reference)[1]

    def versions(self, reference: Reference) -> list[Reference]:
        """The same name in each of the files, with the likeliest first."""
        digests = (_digest(_read(path)) for path in self._candidates(reference))
        return [reference._replace(digest=digest) for digest in dict.fromkeys(digests)]

    def _find(self, reference: Reference) -> tuple[Path, bytes]:
        """The bytes that are checked are the bytes that run."""
        for path in self._candidates(reference):
            if _digest(source := _read(path)) == reference.digest:
                return path.absolute(), source
        has_namesake = any(path.name == reference.file for path in self.paths)
        hint = " (the one that it was given is another version)" * has_namesake
        raise UnfitHostError(
            f"this host was not given the plug-in {reference.file} with SHA-256 "
            f"{reference.digest}; give it with --plugin FILE{hint}"
        )

    def _candidates(self, reference: Reference) -> Iterable[Path]:
        # Twins may read different data, so the latest one given under that very name goes first.
        namesakes = [path for path in self.paths if path.name == reference.file]
        return filter(Path.is_file, reversed([*self.paths, *namesakes]))


def file_of(text: str) -> Path | None:
    """The file in `FILE.py:NAME`, or None if `text` is not of that form."""
    file, _, name = text.rpartition(":")
    return Path(file).expanduser() if file.endswith(".py") and name.isidentifier() else None


def pin(text: str) -> Reference | None:
    """The reference that `FILE.py:NAME` makes now, or that `str(reference)` made before."""
    plain, _, digest = text.rpartition("@")
    if len(digest) == 64 and plain.startswith(live.PREFIX):
        return Reference(live.PLACE, plain.removeprefix(live.PREFIX), digest)
    if len(digest) == 64 and (path := file_of(plain)):
        return Reference(path.name, plain.rpartition(":")[2], digest)
    if path := file_of(text):
        return Reference(path.name, text.rpartition(":")[2], _digest(_read(path)))
    return None


def require_distinct(paths: Iterable[Path]) -> None:
    """A reference cannot tell two copies of a file apart, though each may read its own weights."""
    seen: dict[tuple[str, bytes], Path] = {}
    for path in paths:
        if not (twin := seen.setdefault((path.name, _read(path)), path)).samefile(path):
            raise InputError(f"{twin} and {path} have the same name and code; rename one of them")


def blame(error: BaseException) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())


def _run(path: Path, source: bytes) -> tuple[types.ModuleType, Watch]:
    name = f"plugin_{_digest(source)}"
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__, watch = str(path), Watch(path, source)
    sys.path.append(folder := str(path.parent))  # for the modules beside it
    try:
        watch.call(exec, compile(source, path, "exec", dont_inherit=True), vars(module))
        if (declared := getattr(module, DECLARATION, None)) is not None:
            watch.declare([declared] if isinstance(declared, str | Path) else declared)
    except (Exception, SystemExit) as error:
        raise InputError(f"{path.name} failed to load: {blame(error)}") from error
    finally:
        with suppress(ValueError):
            sys.path.remove(folder)
    return module, watch


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _digest(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()
