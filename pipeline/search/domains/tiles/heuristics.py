"""Classic tile heuristics. None counts the blank."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tiles.problem import Tiles
from pipeline.search.domains.tiles.puzzle import Puzzle, cell_distances
from pipeline.search.intrinsics import count_ones, unsigned
from pipeline.search.problem import Heuristic

_GRAIN = 2.0**-40
"""Sums of multiples of this are exact, so an updated estimate never drifts."""


class TileSum(NamedTuple):
    """A heuristic that adds up a value for each tile, whatever the other tiles do."""

    away: Array
    """away[tile, cell] is what the tile adds when it is in that cell."""

    def estimate(self, problem: Any, state: Array) -> float:
        total = 0.0
        for cell in range(len(self.away)):
            total += self.away[state[cell], cell]
        return total

    def update(self, problem: Tiles, state: Array, move: int, h: float) -> float:
        blank = state[-1]
        cell = unsigned(problem.neighbours[blank, unsigned(move)])
        return h + float(self.away[state[cell], blank] - self.away[state[cell], cell])


class LinearConflict(NamedTuple):
    """Manhattan, plus 2 for each tile that must leave its goal line to let others pass.

    That is the line's own tiles less the most that are already in order. Adding 2 for each
    reversed pair instead would overestimate.
    """

    manhattan: TileSum
    home_row: Array
    home_column: Array
    columns: int

    def estimate(self, problem: Any, state: Array) -> float:
        cells, columns, leaving = len(self.home_row), self.columns, 0
        for row in range(cells // columns):
            tiles = state[row * columns : (row + 1) * columns]
            leaving += _must_leave(tiles, row, self.home_row, self.home_column)
        for column in range(columns):
            tiles = state[column:cells:columns]
            leaving += _must_leave(tiles, column, self.home_column, self.home_row)
        return self.manhattan.estimate(problem, state) + 2 * leaving


class Gaschnig(NamedTuple):
    """The moves needed if any tile could jump into the blank.

    That is one for each misplaced tile, and one to enter each cycle that lacks the blank.
    """

    homes: Array

    def estimate(self, problem: Any, state: Array) -> float:
        jumps = 0.0
        for first in range(len(self.homes)):
            cell = self.homes[state[first]]
            if state[first] and cell != first:
                while cell > first and state[cell]:
                    cell = self.homes[state[cell]]
                # Only the earliest cell of a cycle without the blank comes back to itself.
                jumps += 2 if cell == first else 1
        return jumps


@cache
def tile_heuristics(puzzle: Puzzle) -> dict[str, Heuristic]:
    def tile_sum(between_cells: Array) -> TileSum:
        away = between_cells[puzzle.homes].astype(np.float64)
        away[0] = 0
        return TileSum(away)

    steps = cell_distances(puzzle.rows, puzzle.columns)
    row, column = np.divmod(np.arange(puzzle.cells), puzzle.columns)
    straight = np.sqrt((row[:, None] - row) ** 2 + (column[:, None] - column) ** 2)
    return {
        "zero": tile_sum(0 * steps),
        "misplaced": tile_sum(steps > 0),
        "gaschnig": Gaschnig(puzzle.homes),
        "euclidean": tile_sum(straight // _GRAIN * _GRAIN),
        "manhattan": tile_sum(steps),
        "linear-conflict": LinearConflict(
            tile_sum(steps), row[puzzle.homes], column[puzzle.homes], puzzle.columns
        ),
    }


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
