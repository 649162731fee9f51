"""What this process may use: cores and memory, within whatever limits were set for it."""

import math
import os
import socket
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import psutil

from pipeline import cgroups, rlimits, slurm


class Usage(NamedTuple):
    """The memory that several processes use."""

    private: int
    shared: int
    """Tables and libraries, counted once."""


def cores() -> int:
    count = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    return min([count, *map(math.ceil, cgroups.core_limits()), *slurm.core_limits()])


def free_memory() -> int:
    """What this one process can still take."""
    return min(free_shared_memory(), rlimits.reservable_memory())


def free_shared_memory() -> int:
    """What this process and those that it starts can still take together."""
    left = [memory.limit - memory.used for memory in cgroups.memory_limits()]
    if limit := slurm.memory_limit():
        left.append(limit - sum(memory_of(slurm.processes())))
    return max(0, min([psutil.virtual_memory().available, *left]))


def total_memory() -> int:
    """The tasks that Slurm starts on one node each count on an equal part."""
    return memory_limit() // slurm.tasks_here()


def memory_limit() -> int:
    whole = psutil.virtual_memory().total
    limits = (memory.limit for memory in cgroups.memory_limits())
    return min([whole, slurm.memory_limit() or whole, *limits])


def memory_of(processes: Iterable[psutil.Process]) -> Usage:
    private = shared = 0
    for process in processes:
        with suppress(psutil.Error):  # gone
            memory = process.memory_info()
            mapped = getattr(memory, "shared", 0)
            private, shared = private + memory.rss - mapped, max(shared, mapped)
    return Usage(private, shared)


def name() -> str:
    return socket.gethostname()
