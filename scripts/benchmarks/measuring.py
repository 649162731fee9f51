"""Time a real hstar command, and watch the memory of its processes."""

import time
from collections.abc import Sequence
from contextlib import suppress
from subprocess import TimeoutExpired
from typing import Any, NamedTuple

import psutil

from scripts.lab.site import Site

ONE_CORE = ("taskset", "--cpu-list", "0")


class Measured(NamedTuple):
    seconds: float
    """From start to exit, by the wall clock."""
    megabytes: float
    """The most that any one of its processes held."""


def measure(site: Site, line: str, prefix: Sequence[str] = (), **settings: Any) -> Measured:
    started, peak = time.perf_counter(), 0
    command = site.start(line, prefix=prefix, **settings)
    while command.is_alive:
        with suppress(psutil.NoSuchProcess):
            for process in (psutil.Process(command.process.pid), *command.children()):
                peak = max(peak, process.memory_info().rss)
        with suppress(TimeoutExpired):
            command.process.wait(0.5)  # looking more often would take time from the workers
    seconds, result = time.perf_counter() - started, command.wait()
    assert result.status == 0, result
    return Measured(seconds, peak / 1e6)


def show(what: str, figure: str) -> None:
    print(f"  {what:<58}{figure}", flush=True)


def show_command(site: Site, what: str, line: str) -> None:
    seconds, megabytes = measure(site, line)
    show(what, f"{seconds:.1f} s, {megabytes:,.0f} MB")
