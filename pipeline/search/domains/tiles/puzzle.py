"""A sliding-tile puzzle: its shape, its goal, and the rules that follow from them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from pipeline.search.arrays import Array, States

Board = tuple[int, ...]

MOVES = "ULRD"
"""Where the blank goes. Kernels number the moves in this order, so a move's opposite is 3 - it."""

NO_CELL = -1


@dataclass(frozen=True)
class Puzzle:
    rows: int
    columns: int
    goal: Board

    @property
    def shape(self) -> str:
        return f"{self.rows}x{self.columns}"

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    @property
    def states(self) -> int:
        """How many boards can reach the goal."""
        return math.factorial(self.cells) // 2

    @property
    def homes(self) -> Array:
        """Each tile's *home*, which is its cell in the goal."""
        return np.argsort(self.goal)

    def solvable(self, boards: States) -> Array:
        """Which of `boards` can reach the goal.

        A move is one swap and one step of the blank, so the parity of the permutation that
        leads to the goal must equal that of the blank's distance from its home.
        """
        homes = np.ascontiguousarray(self.homes.astype(np.uint8)[boards].T)
        inverted = (home > homes[cell + 1 :] for cell, home in enumerate(homes))
        inversions = sum(each.sum(axis=0, dtype=np.uint8) for each in inverted)  # modulo 256
        from_home = cell_distances(self.rows, self.columns)[self.homes[0]]
        return np.asarray((inversions + from_home[boards.argmin(axis=1)]) % 2 == 0)

    def symmetric_grids(self) -> Iterator[Array]:
        """The grid of cells in each of its eight rotations and reflections."""
        grid = np.arange(self.cells).reshape(self.rows, self.columns)
        for image in (grid, grid.T):
            yield from (image, image[::-1], image[:, ::-1], image[::-1, ::-1])


@cache
def neighbours(rows: int, columns: int) -> Array:
    """For each cell and move, the cell that the blank reaches, or NO_CELL."""
    grid = np.pad(np.arange(rows * columns).reshape(rows, columns), 1, constant_values=NO_CELL)
    shifted = [grid[:-2, 1:-1], grid[1:-1, :-2], grid[1:-1, 2:], grid[2:, 1:-1]]
    return np.stack(shifted, axis=-1).reshape(-1, len(MOVES))


@cache
def cell_distances(rows: int, columns: int) -> Array:
    """The Manhattan distance between each pair of cells."""
    row, column = np.divmod(np.arange(rows * columns), columns)
    return np.asarray(abs(row[:, None] - row) + abs(column[:, None] - column))
