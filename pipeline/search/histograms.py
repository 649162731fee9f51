"""How many of a table's entries have each value."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.tables import TableSpec

_BYTES_AT_A_TIME = 1 << 22


class Histogram(NamedTuple):
    counts: list[int]
    """For each value from 0 to the greatest."""
    unreachable: int
    """The entries that no solvable state has, and so have no value."""

    @property
    def mean(self) -> float:
        return sum(value * count for value, count in enumerate(self.counts)) / sum(self.counts)


def histogram_of(
    table: TableSpec, array: Array, report: Callable[[float], None] = lambda share_done: None
) -> Histogram:
    """Exact: every entry is counted once."""
    counts = np.trim_zeros(table.count_values(array, report), "b").tolist()
    return Histogram(counts, table.needs().entries - sum(counts))


def count_bytes(array: Array, report: Callable[[float], None]) -> Array:
    """`count_values` for a table that has a byte for each entry."""
    counts = np.zeros(256, np.int64)
    for start in range(0, len(array), _BYTES_AT_A_TIME):
        report(start / len(array))
        counts += np.bincount(array[start : start + _BYTES_AT_A_TIME], minlength=len(counts))
    return counts
