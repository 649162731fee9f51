"""Classic tile heuristics, over a batch of boards. None of them counts the blank."""

from collections.abc import Callable

import numpy as np

from pipeline.search.arrays import Array, Boards
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.tiles.puzzle import Puzzle, cell_distances
from pipeline.search.intrinsics import count_ones


def zero(puzzle: Puzzle, boards: Boards) -> Array:
    return np.zeros(len(boards), np.int64)


def misplaced(puzzle: Puzzle, boards: Boards) -> Array:
    return np.asarray(((boards != puzzle.goal) & (boards != 0)).sum(axis=1))


def manhattan(puzzle: Puzzle, boards: Boards) -> Array:
    away = cell_distances(puzzle.rows, puzzle.columns)[puzzle.homes]
    away[0] = 0
    return np.asarray(away[boards, np.arange(puzzle.cells)].sum(axis=1))


def linear_conflict(puzzle: Puzzle, boards: Boards) -> Array:
    """Manhattan, plus 2 for each tile that must leave its goal line to let others pass.

    That is the line's own tiles less the most that are already in order. Adding 2 for each
    reversed pair instead would overestimate.
    """
    estimates = manhattan(puzzle, boards)
    grids = boards.reshape(-1, puzzle.rows, puzzle.columns)
    _add_conflicts(grids, *np.divmod(puzzle.homes, puzzle.columns), estimates)
    return estimates


HEURISTICS: dict[str, Callable[[Puzzle, Boards], Array]] = {
    "zero": zero,
    "misplaced": misplaced,
    "manhattan": manhattan,
    "linear-conflict": linear_conflict,
}


@kernel
def _add_conflicts(grids: Array, home_row: Array, home_column: Array, estimates: Array) -> None:
    for n, grid in enumerate(grids):
        for row in range(grid.shape[0]):
            estimates[n] += 2 * _must_leave(grid[row], row, home_row, home_column)
        for column in range(grid.shape[1]):
            estimates[n] += 2 * _must_leave(grid[:, column], column, home_column, home_row)


@inlined
def _must_leave(tiles: Array, line: int, home_line: Array, home_place: Array) -> int:
    # Patience sorting, with the piles' tops as a set of bits.
    at_home, tops = 0, 0
    for tile in tiles:
        if tile and home_line[tile] == line:
            at_home += 1
            place = 1 << home_place[tile]
            higher = tops & -place
            tops ^= higher & -higher | place
    return at_home - count_ones(tops)
