"""The limits that Linux's control groups set, as containers, systemd and Slurm use them.

A process is bound by its own group and by every group above it. In version 2 there is one tree
of groups. In version 1 there is one for each controller, and its files have other names.
"""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

MEMBERSHIP = Path("/proc/self/cgroup")
TREES = Path("/sys/fs/cgroup")

# Beyond memory.high a process is not killed, but slowed almost to a halt.
_MEMORY_LIMITS = ("memory.max", "memory.high", "memory.limit_in_bytes")
# Files that are only cached are left out, since the system takes their memory back.
_IN_USE_V1, _IN_USE_V2 = ("total_rss", "total_shmem"), ("anon", "shmem")


class Memory(NamedTuple):
    limit: int
    used: int


def memory_limits() -> Iterator[Memory]:
    for group in _groups("memory"):
        words = _words(group / "memory.stat")
        statistics = dict(zip(words[::2], words[1::2], strict=False))
        in_use = _IN_USE_V2 if "anon" in statistics else _IN_USE_V1
        used = sum(int(statistics.get(name, 0)) for name in in_use)
        for limit in _words(*(group / name for name in _MEMORY_LIMITS)):
            if limit.isdecimal():
                yield Memory(int(limit), used)


def core_limits() -> Iterator[float]:
    for group in _groups("cpu"):
        match _words(group / "cpu.max", group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"):
            case [quota, period] if quota.isdecimal():
                yield int(quota) / int(period)


def _groups(controller: str) -> Iterator[Path]:
    """Not all need exist: a container sees its own group as the root, whatever its path."""
    for line in _text(MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            tree = TREES / controllers
            own = PurePosixPath(path).relative_to("/")
            for group in (own, *own.parents):
                yield (tree if tree.exists() else TREES / controller) / group


def _words(*files: Path) -> list[str]:
    return [word for file in files for word in _text(file).split()]


def _text(file: Path) -> str:
    try:
        return file.read_text(errors="surrogateescape")
    except OSError:
        return ""
