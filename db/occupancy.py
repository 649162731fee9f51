"""A SQLite file on a network file system is open on one host at a time.

SQLite's processes agree through memory that they share and through the kernel's locks. Both work
among the processes of one host, and neither can be trusted between hosts. So each connection
holds a lock for its host, and a file passes to the next host only when it is closed.

A host that falls silent may be frozen and not dead. The one that seizes its lock therefore puts
copies in place of the files, and whatever the first still writes goes to files that have no name.
"""

import atexit
import ctypes
import errno
import fcntl
import logging
import os
import shutil
import sqlite3
import tempfile
import time
import weakref
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from db import locks
from db.errors import OccupiedError, StoreError

log = logging.getLogger("hstar")

# Any other is taken to be shared, which costs little.
_LOCAL_FILE_SYSTEMS = {
    *("ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "ecryptfs", "apfs", "hfs"),
    *("tmpfs", "ramfs", "overlay", "squashfs", "erofs", "vfat", "exfat", "ntfs3", "fuseblk"),
}
_FORCE_SYNC, _BASIC_STATS = 0x2000, 0x7FF
_HOST = "host-"
_RULE = "a SQLite file on a network file system is for one host at a time"

_open: "weakref.WeakSet[Connection]" = weakref.WeakSet()
_lost: set[Path] = set()


class Connection(sqlite3.Connection):
    """Keeps its host's lock until it is closed."""

    _lock: locks.Lock | None = None

    def hold(self, file: Path, lock: locks.Lock) -> None:
        self._file, self._lock = file, lock
        _open.add(self)

    def require_held(self) -> None:
        if self._lock and not self._lock.is_held:
            _lost.add(self._file)
        _require_not_lost(self._file)

    def close(self) -> None:
        if lock := self._lock:
            self._lock = None
            with lock:
                if lock.is_held:
                    super().close()
                else:
                    # Closing would delete the log by its name, and that is another host's by now.
                    ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))
                    _lost.add(self._file)

    __del__ = close


@atexit.register
def close_all() -> None:
    """So that the next host need not wait for this one to fall silent."""
    for connection in list(_open):
        connection.close()


def is_shared(file: Path) -> bool:
    """Whether other hosts may open it. On the file server, only their folder of locks shows it."""
    file = file.resolve()
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = next((kinds[path] for path in (file, *file.parents) if path in kinds), None)
    return kind not in _LOCAL_FILE_SYSTEMS or _folder_of(file).exists()


def occupy(file: Path) -> locks.Lock:
    """Lock the file for this host. Wait for a host that is silent, and refuse one at work."""
    _require_not_lost(file)
    real = file.resolve()
    if not (folder := _folder_of(real)).exists():
        _require_fit(real)
        locks.make_folder(folder)
    # Two mounts of one folder have caches of their own, as two hosts do.
    own = f"{_HOST}{locks.boot()}-{folder.stat().st_dev}"
    lock, watch = locks.Lock(folder / "lock"), _Watch(file)
    while not lock.join(own):
        if lock.take():
            try:
                forget_cached(real)
                if lock.was_seized:
                    _replace_with_copies(real)
                lock.share(own)
            except BaseException:
                lock.fall_silent()  # so that the next must make the copies
                raise
            break
        watch.observe([mark for mark in lock.marks() if _is_of_another_host(mark, own)])
        lock.pause()
    return lock


def require_vacant(file: Path) -> None:
    """Raise if any host has the file. It is for a reader, which may be unable to take the lock."""
    for mark in locks.Lock(_folder_of(file.resolve()) / "lock").marks():
        if mark.age < locks.PATIENCE_SECONDS:
            raise _in_use(file, mark)


def forget_cached(file: Path) -> None:
    """This host may remember the names and sizes that it saw before another wrote.

    NFS asks again when a file is opened, and others only when Linux's `statx` insists. Call it
    with no connection holding a lock, since closing a file drops all of a process's locks on it.
    """
    file, statx = file.resolve(), getattr(ctypes.CDLL(None), "statx", None)
    for path in (file.parent, file, Path(f"{file}-wal")):
        with suppress(FileNotFoundError):
            os.close(os.open(path, os.O_RDONLY))
            if statx:
                statx(0, bytes(path), _FORCE_SYNC, _BASIC_STATS, ctypes.create_string_buffer(256))


class _Watch:
    """Tells a host that is at work from one that is about to leave, or is gone."""

    def __init__(self, file: Path) -> None:
        self._file, self._since, self._has_warned = file, time.monotonic(), False
        self._first_pulses: dict[Path, str] = {}

    def observe(self, marks: list[locks.Mark]) -> None:
        marks = [mark for mark in marks if mark.pulse]
        beating = [m for m in marks if self._first_pulses.setdefault(m.path, m.pulse) != m.pulse]
        waited = (time.monotonic() - self._since) / locks.PULSE_SECONDS
        if beating and waited > 2:
            raise _in_use(self._file, beating[0])
        if marks and waited > 5 and not self._has_warned:
            self._has_warned = True
            log.warning(
                "%s left %s open; waiting to see that it is gone", marks[0].host, self._file
            )


def _is_of_another_host(mark: locks.Mark, own: str) -> bool:
    """A holder that is still making its copies has no host yet."""
    return mark.path.parent.name.startswith(_HOST) and mark.path.parent.name != own


def _in_use(file: Path, mark: locks.Mark) -> OccupiedError:
    return OccupiedError(
        f"database {file} is in use on {mark.host or 'another host'}, and {_RULE}; "
        "run this there, or when that has ended"
    )


def _require_not_lost(file: Path) -> None:
    if file in _lost:
        raise OccupiedError(
            f"database {file} was taken over by another host while this one was silent, and {_RULE}"
        )


def _require_fit(file: Path) -> None:
    """Before its first use by any host, see that the file is closed and can be locked."""
    if Path(f"{file}-shm").exists() and not _folder_of(file).exists():
        raise OccupiedError(
            f"database {file} is open in a program on an unknown host, and {_RULE}; "
            f"if that program was killed, delete {file.name}-shm and no other file"
        )
    with tempfile.TemporaryFile(dir=file.parent) as probe:
        try:
            fcntl.lockf(probe, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
                raise StoreError(
                    f"database {file}: its file system is mounted without locks, which SQLite "
                    "needs; use another folder, or PostgreSQL"
                ) from None


def _replace_with_copies(file: Path) -> None:
    """The log is copied last, since it has whatever a checkpoint was still writing to the file."""
    draft = _folder_of(file) / "copy"
    with ExitStack() as stack:
        stack.callback(draft.unlink, missing_ok=True)
        originals = {}
        for path in (file, Path(f"{file}-wal")):
            with suppress(FileNotFoundError):
                originals[path] = stack.enter_context(path.open("rb"))
        for path, original in originals.items():
            draft.unlink(missing_ok=True)
            with draft.open("xb") as copy:
                shutil.copyfileobj(original, copy)
                copy.flush()
                os.fsync(copy.fileno())
            with suppress(OSError):
                shutil.copymode(path, draft)
            draft.replace(path)
    Path(f"{file}-shm").unlink(missing_ok=True)  # an index of the log, which SQLite makes again


def _folder_of(file: Path) -> Path:
    return file.with_name(f".{file.name}.hosts")
