"""What ends a search early: limits on each instance, and a flag that any thread can raise."""

from dataclasses import dataclass

import numpy as np

from pipeline.errors import StoppedError


@dataclass(frozen=True)
class Limits:
    """The most that one instance may take. None is no limit."""

    max_nodes: int | None = None
    max_seconds: float | None = None
    max_cost: int | None = None


class StopFlag:
    """One byte that kernels poll by its address."""

    def __init__(self) -> None:
        self._byte = np.zeros(1, np.uint8)
        self.address: int = self._byte.ctypes.data

    def set(self) -> None:
        self._byte[0] = 1

    def is_set(self) -> bool:
        return bool(self._byte[0])

    def raise_if_set(self) -> None:
        if self.is_set():
            raise StoppedError
