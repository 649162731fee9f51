"""See which files a plug-in reads, by the audit event that Python raises for each `open`."""

import hashlib
import importlib.util
import os
import sys
import sysconfig
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple, TypeVar

from pipeline.errors import ChangedInputsError
from pipeline.search.plugins.blind_spots import blind_spot

T = TypeVar("T")

_SYSTEM_FOLDERS = (sysconfig.get_path("stdlib"), "/proc", "/sys")

_watch: ContextVar["Watch | None"] = ContextVar("watch", default=None)
_users_modules: set[Path] = set()
"""The source files of all that plug-ins have imported from outside the installed libraries."""


class _InputFile(NamedTuple):
    path: Path
    stamp: tuple[int, ...] | None
    """Changes whenever the file is written or replaced. Like the digest, None for no file."""
    digest: str | None


class Watch:
    """What one run of a plug-in's file has read so far.

    A file is named as another host would find it: from the plug-in's folder if it lies there,
    and from `./` or `~/` if the plug-in reached it from the working or the home folder.
    """

    def __init__(self, plugin: Path, source: bytes) -> None:
        self._plugin, self._sources = plugin, {plugin: source}
        self.source = source
        self._inputs: dict[str, _InputFile] = {}
        self._written: set[Path] = set()
        self._changed: str | None = None
        self._unseen: str | None = None
        self._is_declared = False
        self.reads_itself = False
        _listen()
        _forget_users_modules()

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        # Python trusts cached bytecode by its source's size and second, which an edit can keep.
        token, writes_bytecode = _watch.set(self), not sys.dont_write_bytecode
        sys.dont_write_bytecode = True
        try:
            return function(*arguments)
        finally:
            sys.dont_write_bytecode = not writes_bytecode
            _watch.reset(token)

    def declare(self, names: Iterable[str | Path]) -> None:
        """Take the author's word that the plug-in depends on nothing unseen but these."""
        for name in names:
            if not (path := self._plugin.parent / Path(name).expanduser()).exists():
                raise FileNotFoundError(f"its input {name} does not exist")
            below = (Path(at, n) for at, _, names in os.walk(path, followlinks=True) for n in names)
            for file in sorted(filter(Path.is_file, [path, *below])):
                self._note(self._name_of(file), file)
        self._is_declared = True

    def include(self, name: str) -> None:
        """Treat as read a file that another run read, and that this one may yet."""
        folder = Path.cwd() if name.startswith("./") else self._plugin.parent
        self._note(name, folder / Path(name).expanduser())

    def modules(self) -> list[bytes]:
        """The source of each of the user's own modules among the inputs."""
        paths = (file.path for file in self._inputs.values() if file.digest)
        return [path.read_bytes() for path in paths if path.suffix == ".py"]

    def digests(self) -> dict[str, str | None]:
        """Each input's digest, by name. Raises ChangedInputsError if one has changed since."""
        for name, file in list(self._inputs.items()):
            self._note(name, file.path)
        if self._changed:
            raise ChangedInputsError(f"{self._changed}, which {self._plugin.name} reads,")
        return {name: file.digest for name, file in list(self._inputs.items())}

    @property
    def blind_spot(self) -> str | None:
        """How the plug-in may depend on more than `digests` shows, as in "net.py uses torch"."""
        return None if self._is_declared else self._unseen or self.reaches_out

    @property
    def reaches_out(self) -> str | None:
        """`blind_spot` as the source alone shows it, whatever its author declares."""
        return blind_spot(tuple(self._sources.items()))

    def opened(self, given: Path, flags: int) -> None:
        if given.parent.name == "__pycache__":
            with suppress(ValueError):
                given = Path(importlib.util.source_from_cache(str(given)))
        path, name = given.absolute(), self._name_of(given)
        is_code = is_installed(path) and (path.suffix == ".py" or "dist-info" in str(path))
        is_system = any(map(path.is_relative_to, _SYSTEM_FOLDERS)) or path.is_char_device()
        self.reads_itself |= path == self._plugin
        if path == self._plugin or is_code or is_system or path.is_dir():
            return
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_CREAT):
            self._written.add(path)
            self._inputs.pop(name, None)
        if flags & os.O_WRONLY:
            return
        if path in self._written or (path.exists() and not path.is_file()):
            self._unseen = f"{self._plugin.name} reads {name}, which is not a fixed file"
            return
        self._note(name, path)
        if path.suffix == ".py" and path.is_file():
            _users_modules.add(path)
            self._sources[path] = path.read_bytes()

    def _note(self, name: str, path: Path) -> None:
        earlier, stamp = self._inputs.get(name), _stamp(path)
        if earlier and earlier.stamp == stamp:
            return
        self._inputs[name] = file = _InputFile(path, stamp, _digest(path))
        if earlier and earlier.digest != file.digest:
            self._changed = name

    def _name_of(self, path: Path) -> str:
        if not path.is_absolute():
            return f"./{path}"
        for folder, prefix in ((self._plugin.parent, ""), (Path("~").expanduser(), "~/")):
            if path.is_relative_to(folder):
                return f"{prefix}{path.relative_to(folder)}"
        return str(path)


@cache
def _listen() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (watch := _watch.get()) and not isinstance(arguments[0], int):
            token = _watch.set(None)  # the watch opens the file too
            try:
                if not _is_importing_a_library(sys._getframe(1)):
                    watch.opened(Path(os.fsdecode(arguments[0])), arguments[2])
            finally:
                _watch.reset(token)

    sys.addaudithook(hear)


def _forget_users_modules() -> None:
    """Unload the user's own modules, so that they run again and read today's data."""
    for name, module in list(sys.modules.items()) if _users_modules else ():
        file = getattr(module, "__dict__", {}).get("__file__")
        if file and Path(file).absolute() in _users_modules:
            del sys.modules[name]
    importlib.invalidate_caches()


def _is_importing_a_library(frame: FrameType | None) -> bool:
    """What a library reads then is its own business, and is read only once in a process."""
    while frame and frame.f_code is not Watch.call.__code__:
        if frame.f_code.co_name == "<module>":
            return is_installed(Path(frame.f_code.co_filename))
        frame = frame.f_back
    return False


def is_installed(path: Path) -> bool:
    in_library = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    return in_library or any(map(path.is_relative_to, _SYSTEM_FOLDERS))


def _stamp(path: Path) -> tuple[int, ...] | None:
    with suppress(OSError):
        found = path.stat()
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return None


def _digest(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None
