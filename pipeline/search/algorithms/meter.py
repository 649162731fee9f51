"""One search's counters, limits and random numbers."""

import ctypes
import math
import time
from dataclasses import dataclass, fields
from typing import cast

import numpy as np

from pipeline.search.algorithms.status import NODES, PAUSED, RUNNING, SECONDS, STOPPED
from pipeline.search.compiled import compiled_as, inlined
from pipeline.search.control import Limits
from pipeline.search.intrinsics import cpu_seconds, load_shared_byte

NEVER = 1 << 62
_POLL_SECONDS = 0.0005


@dataclass(slots=True)
class Meter:
    stop_address: int = 0
    max_generated: int = NEVER
    max_seconds: float = math.inf
    max_cost: float = math.inf
    pause_at: int = NEVER
    """A trace looks at the search after this many expansions."""
    random: int = 0

    expanded: int = 0
    generated: int = 0
    reopened: int = 0
    frontier: int = 0
    peak_frontier: int = 0
    below_cost: int = 0
    """How many states have g + h below the cost of the solution."""

    halt: int = RUNNING
    bound: float = 0.0
    """No solution costs less than this, if the method is exact."""
    cut: float = math.inf
    """The least cost among the paths that `max_cost` cut off."""
    cost: float = math.inf
    length: int = 0
    """The number of moves in the solution."""

    started: float = 0.0
    polled: float = 0.0
    next_poll: int = 0
    poll_interval: int = 1

    @classmethod
    def within(cls, limits: Limits) -> "Meter":
        """A meter that enforces `limits`, and has counted the start state."""
        meter = cls(generated=1)
        if limits.max_nodes is not None:
            meter.max_generated = min(max(limits.max_nodes, 1), NEVER - 1)
        if limits.max_seconds is not None:
            meter.max_seconds = limits.max_seconds
        if limits.max_cost is not None:
            meter.max_cost = limits.max_cost
        return meter

    def for_kernels(self) -> "Meter":
        """A NumPy record with the same fields, which kernels can change."""
        values = tuple(getattr(self, name) for name in self.__slots__)
        return cast(Meter, np.array([values], _RECORD)[0])


_RECORD = np.dtype((np.record, [(field.name, field.type) for field in fields(Meter)]))


@compiled_as(lambda: lambda: cpu_seconds())
def clock() -> float:
    return time.thread_time()


@compiled_as(lambda address: lambda address: load_shared_byte(address))
def _byte_at(address: int) -> int:
    return ctypes.c_uint8.from_address(address).value


@inlined
def generate(meter: Meter) -> bool:
    """Count a node, or return False if the search must halt first."""
    if meter.generated >= meter.next_poll and not _poll(meter):
        return False
    meter.generated += 1
    return True


@inlined
def expand(meter: Meter) -> bool:
    """Count an expansion, or return False if the search must halt first."""
    if meter.expanded == meter.pause_at:
        return halt(meter, PAUSED)
    meter.expanded += 1
    return True


@inlined
def count_open(meter: Meter) -> None:
    meter.frontier += 1
    meter.peak_frontier = max(meter.peak_frontier, meter.frontier)


@inlined
def affordable(meter: Meter, cost: float) -> bool:
    if cost > meter.max_cost:
        meter.cut = min(meter.cut, cost)
    return cost <= meter.max_cost


@inlined
def halt(meter: Meter, reason: int) -> bool:
    meter.halt, meter.next_poll = reason, 0
    return False


@inlined
def in_time(meter: Meter) -> bool:
    meter.polled = clock()
    if _byte_at(meter.stop_address):
        return halt(meter, STOPPED)
    return meter.polled - meter.started < meter.max_seconds or halt(meter, SECONDS)


@inlined
def _poll(meter: Meter) -> bool:
    before = meter.polled
    if meter.halt != RUNNING or not in_time(meter):
        return False
    if meter.generated >= meter.max_generated:
        return halt(meter, NODES)
    # A node takes from nanoseconds to milliseconds, so the interval adapts.
    quick = meter.polled - before < _POLL_SECONDS
    meter.poll_interval = min(2 * meter.poll_interval, 4096) if quick else 1
    meter.next_poll = min(meter.generated + meter.poll_interval, meter.max_generated)
    return True


@inlined
def random_fraction(meter: Meter) -> float:
    """Knuth's linear congruence, masked so that it is the same compiled and interpreted."""
    meter.random = (meter.random * 6364136223846793005 + 1442695040888963407) & (1 << 63) - 1
    return (meter.random >> 23) / (1 << 40)


@inlined
def random_below(meter: Meter, bound: int) -> int:
    return int(random_fraction(meter) * bound)
