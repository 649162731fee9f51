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


class Remembered:
    """A value's place in memory has a digit for the cell of each of its tiles and of the blank."""

    def __init__(self, tables: Tables, cells: int) -> None:
        self._tables = tables
        self._worths = np.zeros((len(tables.slots), cells), np.int64)
        self._starts, size = np.zeros(len(tables.slots), np.int64), 0
        for lens, slots in enumerate(tables.shape):
            for slot in slots:
                members = np.flatnonzero(tables.slots[slot]["members"] >> tables.homes[lens] & 1)
                self._worths[slot, [0, *members]] = cells ** np.arange(len(members) + 1)
                self._starts[slot], size = size, size + cells ** (len(members) + 1)
        self._memory = np.zeros(size, np.uint8) if size <= _MOST_BYTES else None
        """One more than each value, and 0 where none is known yet."""

    def __call__(self, boards: States) -> Array:
        estimates = np.zeros(len(boards), np.int64)
        if self._memory is None:
            estimate_all(self._tables, boards, estimates)
        else:
            _recall(self._tables, self._worths, self._starts, self._memory, boards, estimates)
        return estimates


@kernel
def _recall(
    tables: Tables, worths: Array, starts: Array, memory: Array, boards: States, estimates: Array
) -> None:
    for row, board in enumerate(boards):
        for lens, slots in enumerate(tables.shape):
            total = 0
            for slot in slots:
                place = starts[slot]
                for cell in range(len(board)):
                    place += cell * worths[slot, board[cell]]
                if not memory[unsigned(place)]:
                    memory[place] = 1 + distance_of(locate(tables, lens, slot, board))
                total += memory[unsigned(place)] - 1
            estimates[row] = max(estimates[row], total)
