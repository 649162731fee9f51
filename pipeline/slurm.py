"""What Slurm gave this task, by its environment. Not every cluster enforces that with cgroups."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

import psutil

_MEGABYTE = 1 << 20


def job() -> int | None:
    return _number("SLURM_JOB_ID")


def core_limits() -> Iterator[int]:
    if cores := _number("SLURM_CPUS_PER_TASK"):
        yield cores
    elif cores := _number("SLURM_CPUS_ON_NODE"):
        yield max(1, cores // tasks_here())


def memory_limit() -> int | None:
    """The bytes for all of the job's tasks on this node."""
    cores = _number("SLURM_CPUS_ON_NODE") or _number("SLURM_CPUS_PER_TASK") or 1
    megabytes = _number("SLURM_MEM_PER_NODE") or cores * (_number("SLURM_MEM_PER_CPU") or 0)
    return megabytes * _MEGABYTE or None  # --mem=0 asks for the whole node


def tasks_here() -> int:
    """How many `srun` started on this node. `2(x3),1` is two on each of three nodes, then one."""
    runs = re.findall(r"(\d+)(?:\(x(\d+)\))?", os.environ.get("SLURM_STEP_TASKS_PER_NODE", ""))
    node = _number("SLURM_NODEID") or 0
    for tasks, nodes in runs:
        if (node := node - int(nodes or 1)) < 0:
            return max(1, int(tasks))
    return 1


def processes() -> Iterator[psutil.Process]:
    """The job's processes on this node, which share its memory."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):  # another user's, or gone
            if process.pid == os.getpid() or process.environ().get("SLURM_JOB_ID") == str(job()):
                yield process


def _number(variable: str) -> int | None:
    text = os.environ.get(variable, "")
    return int(text) if text.isdecimal() else None
