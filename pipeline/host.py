"""What this process may use: cores and memory, within a container's limits if it has any."""

import math
import os
import socket
from functools import cache
from pathlib import Path

import psutil

_CGROUP = Path("/sys/fs/cgroup")


def cores() -> int:
    count = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    match _words(_CGROUP / "cpu.max"):
        case [quota, period] if quota != "max":
            return min(count, math.ceil(int(quota) / int(period)))
    return count


def free_memory() -> int:
    free = psutil.virtual_memory().available
    match _words(_CGROUP / "memory.max"), _words(_CGROUP / "memory.stat"):
        case [limit], ["anon", used, *_] if limit != "max":
            return min(free, int(limit) - int(used))
    return free


def total_memory() -> int:
    limits = [int(limit) for limit in _words(_CGROUP / "memory.max") if limit != "max"]
    return min([psutil.virtual_memory().total, *limits])


def name() -> str:
    return socket.gethostname()


@cache
def pid_space() -> str:
    """Equal for processes that see each other's ids. A host's name is not enough to tell."""
    boot = _words(Path("/proc/sys/kernel/random/boot_id"))
    if not boot:
        return f"{name()} {psutil.boot_time()}"
    return f"{boot[0]} {Path('/proc/self/ns/pid').stat().st_ino}"


def is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        # Another user's process may be hidden from /proc, but not from a null signal.
        return psutil.pid_exists(pid)


def _words(path: Path) -> list[str]:
    return path.read_text().split() if path.exists() else []
