"""What this process may use: cores and memory, within whatever limits were set for it."""

import math
import os
import socket
from functools import cache
from pathlib import Path

import psutil

from pipeline import cgroups, rlimits


def cores() -> int:
    count = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    return min([count, *map(math.ceil, cgroups.core_limits())])


def free_memory() -> int:
    """What this one process can still take."""
    return min(free_shared_memory(), rlimits.reservable_memory())


def free_shared_memory() -> int:
    """What this process and those that it starts can still take together."""
    left = (max(0, memory.limit - memory.used) for memory in cgroups.memory_limits())
    return min([psutil.virtual_memory().available, *left])


def total_memory() -> int:
    limits = (memory.limit for memory in cgroups.memory_limits())
    return min([psutil.virtual_memory().total, *limits])


def name() -> str:
    return socket.gethostname()


@cache
def pid_space() -> str:
    """Equal for processes that see each other's ids. A host's name is not enough to tell."""
    boot = Path("/proc/sys/kernel/random/boot_id")
    if not boot.exists():
        return f"{name()} {psutil.boot_time()}"
    return f"{boot.read_text().strip()} {Path('/proc/self/ns/pid').stat().st_ino}"


def is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        # Another user's process may be hidden from /proc, but not from a null signal.
        return psutil.pid_exists(pid)
