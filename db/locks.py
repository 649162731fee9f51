"""A lock between the processes of any hosts that share a folder.

The kernel's own locks will not do: on some network file systems they fail, and on others they
hold only within a host. What all of them do atomically is to rename, and to remove a folder only
if it is empty. So a lock is a folder, which is taken by renaming a full one into its place:

    LOCK/GROUP/MARK     a mark for each holder, who rewrites it every second as a pulse

A group is one holder, unless that lets others join. When all its marks are dead or silent, a waiter
seizes the lock by renaming the group, which only one can do.

This file needs only the standard library, since the installer uses it too.
"""

import errno
import hashlib
import os
import shutil
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

T = TypeVar("T")

PATIENCE_SECONDS = 30.0
PULSE_SECONDS = 1.0

_PULSES_TO_LISTEN = 3
_LONGEST_PAUSE_SECONDS = 0.5
_BOOT = Path("/proc/sys/kernel/random/boot_id")

_unshared: set["Lock"] = set()
os.register_at_fork(after_in_child=_unshared.clear)


class Mark(NamedTuple):
    path: Path
    pulse: str
    """The time by its holder's clock, and that host's name. Empty if it cannot be read."""

    @property
    def host(self) -> str:
        return self.pulse.partition(" ")[2]

    @property
    def age(self) -> float:
        with suppress(ValueError):
            return time.time() - float(self.pulse.partition(" ")[0])
        return 0


class Lock:
    """One holder's use of a lock, which ends with `release` or with the `with` block."""

    def __init__(self, path: Path, patience: float | None = None) -> None:
        self._path, self._patience = path, patience or PATIENCE_SECONDS
        self._pid, self._made_at = os.getpid(), time.monotonic()
        self._name = f"{_digest(pid_space())}-{self._pid}-{os.urandom(4).hex()}"
        self._group = path / self._name
        self._first_seen: dict[Mark, float] = {}
        self._failing_since: float | None = None
        self._ended = threading.Event()
        self.was_seized = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def take(self) -> bool:
        """Try once. It fails if another has the lock, and is not known to be gone."""
        marks = self.marks()
        if not self._are_gone(marks):
            self._failing_since = None
            return False
        if self._seize(marks[0].path.parent) if marks else self._take_free():
            _unshared.add(self)
            self._start_pulse()
            return True
        return False

    def wait(self, check: Callable[[], None]) -> None:
        """Wait until it is worth trying again. `check` may raise."""
        while True:
            self.pause()
            check()
            if self._are_gone(self.marks()):
                return

    def pause(self) -> None:
        """Sleep, longer as the wait goes on, since hundreds may be asking one file server."""
        time.sleep(min(_LONGEST_PAUSE_SECONDS, 0.01 + (time.monotonic() - self._made_at) / 20))

    def share(self, group: str) -> None:
        """Give the holder's group a name, by which others can `join` it."""
        _unshared.discard(self)
        self._group = self._group.rename(self._path / group)

    def join(self, group: str) -> bool:
        if self._path / group not in _listed(self._path):  # NFS may remember a name that is gone
            return False
        try:
            self._write_mark(self._path / group, "x")
        except OSError as error:
            if error.errno in (errno.ENOENT, errno.ESTALE):
                return False
            raise
        self._group = self._path / group
        self._start_pulse()
        return True

    @property
    def is_held(self) -> bool:
        """False once another has seized it, as after this process was frozen."""
        return bool(_text(self._group / self._name))

    def release(self) -> None:
        self.fall_silent()
        if self._pid == os.getpid():  # and not a fork's
            for mark in (self._group / self._name, *filter(_is_dead, _listed(self._group))):
                with suppress(OSError):
                    mark.unlink()
            _remove_empty(self._group, self._path)

    def fall_silent(self) -> None:
        """Stop the pulse, and leave the lock to be seized."""
        self._ended.set()
        _unshared.discard(self)

    def marks(self) -> list[Mark]:
        return [Mark(path, _text(path)) for group in _listed(self._path) for path in _listed(group)]

    def _are_gone(self, marks: list[Mark]) -> bool:
        """An old pulse cuts the wait short, but is listened to, since clocks may differ."""
        now = time.monotonic()
        self._first_seen = {mark: self._first_seen.get(mark, now) for mark in marks}
        least = _PULSES_TO_LISTEN * PULSE_SECONDS
        return all(
            _is_dead(mark.path)
            or (now - since > least and max(now - since, mark.age) > self._patience)
            for mark, since in self._first_seen.items()
        )

    def _take_free(self) -> bool:
        _remove_empty(*_listed(self._path), self._path)
        draft = self._path.with_name(f"{self._path.name}.{self._name}")
        try:
            for folder in (draft, draft / self._name):
                make_folder(folder)
            self._write_mark(draft / self._name, "x")
            return self._wins(lambda: draft.rename(self._path))
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _seize(self, group: Path) -> bool:
        def rename() -> None:
            self._write_mark(group, "x")  # first, so that the new group is never seen silent
            group.rename(self._group)

        self.was_seized = self._wins(rename)
        others = (mark for mark in _listed(self._group) if mark.name != self._name)
        for mark in (group / self._name, *others):
            with suppress(OSError):
                mark.unlink()
        return self.was_seized

    def _wins(self, race: Callable[[], object]) -> bool:
        """File systems differ in the error for losing, so only one that lasts is raised."""
        try:
            race()
        except OSError:
            self._failing_since = self._failing_since or time.monotonic()
            if time.monotonic() - self._failing_since > PATIENCE_SECONDS:
                raise
            return self.is_held  # NFS may do a rename, lose the reply, and fail at the repeat
        return True

    def _start_pulse(self) -> None:
        def beat() -> None:
            while not self._ended.wait(PULSE_SECONDS):
                with suppress(OSError):
                    self._write_mark(self._group, "r+")

        threading.Thread(target=beat, daemon=True).start()

    def _write_mark(self, group: Path, mode: str) -> None:
        # Other hosts may cache a file's time and size, but they read its content anew.
        with (group / self._name).open(mode) as mark:
            mark.write(f"{time.time():.3f} {socket.gethostname()}")


def made_once(
    lock: Lock,
    find: Callable[[], T | None],
    make: Callable[[], T],
    check: Callable[[], None] = lambda: None,
) -> T:
    """One process makes it, and the others then find it all at once. `check` may end a wait."""
    while (found := find()) is None:
        if lock.take():
            # A host may remember that a file was missing. Taking a lock beside it clears that.
            with lock:
                return make() if (found := find()) is None else found
        lock.wait(check)
    return found


def done_once(lock: Lock, is_done: Callable[[], bool], do: Callable[[], object]) -> None:
    made_once(lock, lambda: is_done() or None, do)


def release_unshared() -> None:
    """Call it before a sudden exit, so that no host waits for these locks to fall silent."""
    for lock in list(_unshared):
        lock.release()


def make_folder(path: Path) -> None:
    """Whoever may write beside it may write in it, and so can seize a lock there."""
    with suppress(FileExistsError):
        path.mkdir()
        with suppress(OSError):  # not every file system has modes
            shutil.copymode(path.parent, path)


@cache
def boot() -> str:
    """A name for the running kernel. A host's name would be the same after a restart."""
    return _text(_BOOT).strip() or socket.gethostname()


def pid_space() -> str:
    """A name that is equal for processes that see each other's ids. It begins with `boot`."""
    return f"{boot()} {Path('/proc/self/ns/pid').stat().st_ino if _BOOT.exists() else 0}"


def is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    is_zombie = _text(Path(f"/proc/{pid}/stat")).rpartition(") ")[2].startswith("Z")
    return not is_zombie


def _is_dead(mark: Path) -> bool:
    match mark.name.split("-"):
        case [space, pid, _] if space == _digest(pid_space()) and pid.isdecimal():
            return not is_alive(int(pid))
    return False


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _listed(folder: Path) -> list[Path]:
    """Its entries, but for the hidden names that NFS gives to open files that are removed."""
    with suppress(OSError):  # gone, or on NFS a stale handle
        return [path for path in folder.iterdir() if not path.name.startswith(".")]
    return []


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text(errors="replace")
    return ""


def _remove_empty(*folders: Path) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
