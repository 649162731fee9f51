"""Pattern estimates for boards by the million.

A table keeps a bit an entry, so each value costs a walk down to the goal. In a small puzzle the
same few entries come up over and over, and it pays to remember what each walk found.
"""

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import kernel
from pipeline.search.domains.tiles.patterns.lookup import Tables, estimate_all, locate
from pipeline.search.domains.tiles.patterns.placement import distance_of
from pipeline.search.intrinsics import unsigned

_MOST_BYTES = 200_000_000


class EstimateCache:
    """A value's index in the cache has a digit for the cell of the blank and of each tile."""

    def __init__(self, tables: Tables, cells: int) -> None:
        self._tables = tables
        self._strides = np.zeros((len(tables.records), cells), np.int64)
        self._starts, size = np.zeros(len(tables.records), np.int64), 0
        for lookup, numbers in enumerate(tables.lookups):
            for table in numbers:
                homes = tables.records[table]["members"]
                members = np.flatnonzero(homes >> tables.homes[lookup] & 1)
                self._strides[table, [0, *members]] = cells ** np.arange(len(members) + 1)
                self._starts[table], size = size, size + cells ** (len(members) + 1)
        self._memory = np.zeros(size, np.uint8) if size <= _MOST_BYTES else None
        """The cache holds each value plus 1, and 0 where none is known yet."""

    def __call__(self, boards: States) -> Array:
        estimates = np.zeros(len(boards), np.int64)
        if self._memory is None:
            estimate_all(self._tables, boards, estimates)
        else:
            _recall(self._tables, self._strides, self._starts, self._memory, boards, estimates)
        return estimates


@kernel
def _recall(
    tables: Tables, strides: Array, starts: Array, memory: Array, boards: States, estimates: Array
) -> None:
    for row, board in enumerate(boards):
        for lookup, numbers in enumerate(tables.lookups):
            total = 0
            for table in numbers:
                place = starts[table]
                for cell in range(len(board)):
                    place += cell * strides[table, board[cell]]
                if not memory[unsigned(place)]:
                    memory[place] = 1 + distance_of(locate(tables, lookup, table, board))
                total += memory[unsigned(place)] - 1
            estimates[row] = max(estimates[row], total)
