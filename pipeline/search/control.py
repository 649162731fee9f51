"""What ends a search early: limits on each instance, and a flag that any thread can raise."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar

import numpy as np
import psutil

from pipeline import host, rlimits
from pipeline.errors import StoppedError

T = TypeVar("T")

WINDING_DOWN = 1
"""The offset, from a StopFlag's address, of the byte that says to stop after this instance."""

_COMPILER_BYTES = 200_000_000
_LEAST_BYTES = 1_000_000
_SHARE_OF_MEMORY = 0.7

_governor: ContextVar["StopFlag | None"] = ContextVar("governor", default=None)


class Effort(Protocol):
    @property
    def expanded(self) -> int: ...
    @property
    def generated(self) -> int: ...
    @property
    def seconds(self) -> float: ...


@dataclass(frozen=True)
class Limits:
    """The most that one instance may take. None is no limit."""

    max_nodes: int | None = None
    max_seconds: float | None = None
    max_cost: float | None = None
    max_bytes: int | None = None
    """For the states that a search stores. None is `default_max_bytes()`."""

    @property
    def caps_effort(self) -> bool:
        return self.max_nodes is not None or self.max_seconds is not None

    def allow(self, nodes: float, seconds: float) -> bool:
        return (self.max_nodes is None or nodes <= self.max_nodes) and (
            self.max_seconds is None or seconds <= self.max_seconds
        )

    def hit_by(self, effort: Effort) -> str | None:
        """The name of a limit that `effort` has used up."""
        if self.max_nodes is not None and effort.generated >= self.max_nodes:
            return "nodes"
        if self.max_seconds is not None and effort.seconds >= self.max_seconds:
            return "seconds"
        return None

    def after(self, effort: Effort) -> "Limits":
        """The limits that remain once `effort` is spent."""
        return replace(
            self,
            max_nodes=self.max_nodes and self.max_nodes - effort.generated,
            max_seconds=self.max_seconds and self.max_seconds - effort.seconds,
        )


def default_max_bytes() -> int:
    """Little enough that a search on every core leaves half of the memory free."""
    return min(2 << 30, host.total_memory() // (2 * host.cores()))


def affordable_bytes(asked: int | None) -> int:
    """What a search reserves for its states: no more than this process can really have."""
    # The other half is for the objects behind a plug-in's states, and for reading the results.
    reservable = max((rlimits.reservable_memory() - _COMPILER_BYTES) // 2, _LEAST_BYTES)
    present = int(_SHARE_OF_MEMORY * host.total_memory())
    return min(asked or default_max_bytes(), reservable, present)


def resident_bytes() -> int:
    """This process's memory, which is the only measure of how large a plug-in's states are."""
    return int(psutil.Process().memory_info().rss)


class StopFlag:
    """Bytes that kernels poll by address: stop now, and stop after this instance."""

    def __init__(self) -> None:
        self._bytes = np.zeros(2, np.uint8)
        self.address: int = self._bytes.ctypes.data
        self._governed: list[StopFlag] = []
        if governor := _governor.get():
            governor._governed.append(self)
            if governor.is_set():
                self.set()

    def governing(self, work: Callable[[], T]) -> T:
        """Do `work`, with every flag that it makes on this thread set whenever this one is."""
        token = _governor.set(self)
        try:
            return work()
        finally:
            _governor.reset(token)

    def set(self) -> None:
        self._bytes[0] = 1
        for flag in self._governed:
            flag.set()

    def wind_down(self) -> None:
        self._bytes[WINDING_DOWN] = 1

    def is_winding_down(self) -> bool:
        return bool(self._bytes[WINDING_DOWN])

    def is_set(self) -> bool:
        return bool(self._bytes[0])

    def raise_if_set(self) -> None:
        if self.is_set():
            raise StoppedError
