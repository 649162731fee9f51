"""One copy of a table in a host's memory, for all of a user's processes.

A copy is a memfd: a file of Linux's that has no path, and is freed with the last process that
holds it, however that ends. The first process to want a table fills a copy, checks it, and has the
kernel *seal* it against any further change. The others find it by its name, among the open files
that /proc lists, and hold it in their turn. Until it is sealed, it tells them to wait.
"""

# ruff: noqa: PTH115, PTH208 - thousands of names are read for each table, and pathlib is slow

import ctypes
import fcntl
import mmap
import os
import random
import time
import weakref
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_void_p
_libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]

IS_AVAILABLE = hasattr(_libc, "memfd_create") and Path("/proc/self/fd").exists()
HUGE_PAGE = 2 << 20

_PREFIX = "hstar-table:"
_LONGEST_PAUSE_SECONDS = 0.05

# Linux's own numbers. A Python that was built to run on old systems has no names for them.
_MFD_CLOEXEC, _MFD_ALLOW_SEALING = 1, 2
_F_ADD_SEALS, _F_GET_SEALS = 1033, 1034
_NO_SHRINKING_GROWING_OR_WRITING = 2 | 4 | 8
_MAP_FIXED, _MADV_COLLAPSE = 0x10, 25


class Copy:
    """Owns a memfd, and keeps it open and mapped for as long as any view of `content` lives."""

    def __init__(self, descriptor: int, size: int) -> None:
        size += -size % HUGE_PAGE
        # A huge page needs an aligned address, so the copy is laid over a part of a larger mapping.
        try:
            self._region = mmap.mmap(-1, size + HUGE_PAGE, mmap.MAP_PRIVATE)
        except OSError:
            os.close(descriptor)
            raise
        self._descriptor = descriptor
        self.abandon = weakref.finalize(self._region, os.close, descriptor)
        """Let no other process find it here, or wait for it."""
        region = np.frombuffer(self._region, np.uint8)
        self._start = -region.ctypes.data % HUGE_PAGE
        self.content: Array = region[self._start :][:size]
        if self.is_sealed:
            self._map(self._descriptor, mmap.PROT_READ)
        else:
            os.ftruncate(self._descriptor, size)
            self._map(self._descriptor, mmap.PROT_READ | mmap.PROT_WRITE)
            self._advise(mmap.MADV_DONTFORK, self.content)  # a child's mapping would bar the seal

    @property
    def is_sealed(self) -> bool:
        return _is_sealed(self._descriptor)

    def prepare(self, part: Array) -> None:
        """Give huge pages to a part of `content` that is about to be filled.

        Most systems deny them to shared memory unless it is collapsed. That copies the small pages
        which are there, and needs one for each huge page.
        """
        part[::HUGE_PAGE] = 0
        self._advise(_MADV_COLLAPSE, part)

    def seal(self) -> None:
        # The kernel seals nothing that is mapped through a descriptor which could write.
        with Path(f"/proc/self/fd/{self._descriptor}").open("rb") as read_only:
            self._map(read_only.fileno(), mmap.PROT_READ)
        fcntl.fcntl(self._descriptor, _F_ADD_SEALS, _NO_SHRINKING_GROWING_OR_WRITING)

    def _map(self, descriptor: int, protection: int) -> None:
        address, flags = self.content.ctypes.data, mmap.MAP_SHARED | _MAP_FIXED
        if _libc.mmap(address, self.content.nbytes, protection, flags, descriptor, 0) != address:
            raise _last_error()
        self.content.flags.writeable = bool(protection & mmap.PROT_WRITE)
        self._advise(mmap.MADV_HUGEPAGE, self.content)

    def _advise(self, advice: int, part: Array) -> None:
        start = self._start + part.ctypes.data - self.content.ctypes.data
        with suppress(OSError):  # an older kernel, or no huge page is to be had
            self._region.madvise(advice, start, part.nbytes + -part.nbytes % HUGE_PAGE)


class _Found(NamedTuple):
    name: str
    descriptor: int
    status: os.stat_result


def find_or_claim(name: str, size: int, patience: float, stop: StopFlag) -> Copy:
    """The host's sealed copy, or else an empty one that the caller must seal or abandon.

    It waits for a copy that another process is filling, until that has not grown for `patience`
    seconds. A process claims before it looks again, so of two that claim at once, at least one
    sees the other and steps back.
    """
    first_seen: dict[tuple[int, int], float] = {}
    claim: int | None = None
    try:
        while True:
            stop.raise_if_set()
            now, must_wait = time.monotonic(), False
            for found in _copies(name):
                if _is_sealed(found.descriptor):
                    return Copy(os.dup(found.descriptor), size)
                if claim is None or not os.path.sameopenfile(claim, found.descriptor):
                    progress = found.status.st_ino, found.status.st_blocks
                    must_wait |= now - first_seen.setdefault(progress, now) < patience
            if must_wait:
                if claim is not None:
                    os.close(claim)
                    claim = None
                time.sleep(random.uniform(0, _LONGEST_PAUSE_SECONDS))
            elif claim is None:
                claim = _create(name)
            else:
                won, claim = claim, None
                return Copy(won, size)
    finally:
        if claim is not None:
            os.close(claim)


def sizes() -> dict[str, int]:
    """By name, the memory that each copy on this host takes so far."""
    return {found.name: 512 * found.status.st_blocks for found in _copies("")}


def _copies(beginning: str) -> Iterator[_Found]:
    """This user's, whose names begin so. Each descriptor is good until the next is asked for."""
    wanted = f"/memfd:{_PREFIX}{beginning}"
    for path in _open_files():
        try:
            if not os.readlink(path).startswith(wanted):
                continue
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        except OSError:
            continue  # closed meanwhile
        try:
            # What was opened is asked again, since its holder may have reused the number.
            target, status = os.readlink(f"/proc/self/fd/{descriptor}"), os.fstat(descriptor)
            if target.startswith(wanted) and status.st_uid == os.geteuid():
                name = target.removeprefix(f"/memfd:{_PREFIX}").removesuffix(" (deleted)")
                yield _Found(name, descriptor, status)
        finally:
            os.close(descriptor)


def _open_files() -> Iterator[str]:
    """Of the processes that could be hstar's. A desktop's others have thousands."""
    own_program = os.path.realpath("/proc/self/exe")
    for pid in filter(str.isdecimal, os.listdir("/proc") if IS_AVAILABLE else ()):
        with suppress(OSError):  # another user's, or gone
            if (program := os.readlink(f"/proc/{pid}/exe")) == own_program or "python" in program:
                yield from (f"/proc/{pid}/fd/{each}" for each in os.listdir(f"/proc/{pid}/fd"))


def _create(name: str) -> int:
    descriptor: int = _libc.memfd_create(
        f"{_PREFIX}{name}".encode(), _MFD_CLOEXEC | _MFD_ALLOW_SEALING
    )
    if descriptor < 0:
        raise _last_error()
    os.fchmod(descriptor, 0o600)
    return descriptor


def _is_sealed(descriptor: int) -> bool:
    return not _NO_SHRINKING_GROWING_OR_WRITING & ~fcntl.fcntl(descriptor, _F_GET_SEALS)


def _last_error() -> OSError:
    return OSError(number := ctypes.get_errno(), os.strerror(number))
