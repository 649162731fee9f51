"""Classic tile heuristics. None counts the blank."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tiles.problem import Tiles
from pipeline.search.domains.tiles.puzzle import NO_CELL, Puzzle, cell_distances, neighbours
from pipeline.search.intrinsics import unsigned
from pipeline.search.problem import Heuristic

_GRAIN = 2.0**-40
"""Sums of multiples of this are exact, so an updated estimate never drifts."""
_NO_LINE = -1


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
    lines: Array
    """For each row and then each column: its first cell, the step to the next, and its length."""
    places: Array
    """places[line, tile] has one bit for the tile's place in the line's goal, or else is 0."""
    crossed: Array
    """crossed[tile, cell, move] is the goal line that the blank's move takes it into or out of."""

    def estimate(self, problem: Any, state: Array) -> float:
        leaving = 0
        for line in range(len(self.lines)):
            leaving += _must_leave(self, state, line)
        return self.manhattan.estimate(problem, state) + 2 * leaving

    def update(self, problem: Tiles, state: Array, move: int, h: float) -> float:
        """A tile's conflicts change only as it enters or leaves its goal row or its goal column."""
        cell = unsigned(problem.neighbours[state[-1], unsigned(move)])
        line = self.crossed[state[cell], cell, unsigned(move)]
        h = self.manhattan.update(problem, state, move, h)
        if line == _NO_LINE:
            return h
        before, token = _must_leave(self, state, line), problem.play(state, move)
        after = _must_leave(self, state, line)
        problem.undo(state, token)
        return h + 2 * (after - before)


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
        "linear-conflict": _linear_conflict(puzzle, tile_sum(steps)),
    }


def _linear_conflict(puzzle: Puzzle, manhattan: TileSum) -> LinearConflict:
    rows, columns, goal = puzzle.rows, puzzle.columns, np.array(puzzle.goal)
    lines = [(row * columns, 1, columns) for row in range(rows)]
    lines += [(column, columns, rows) for column in range(columns)]
    # The tile goes the opposite way to the blank.
    targets = neighbours(rows, columns)[:, ::-1]
    places = np.zeros((len(lines), puzzle.cells), np.int64)
    crossed = np.full((puzzle.cells, *targets.shape), _NO_LINE, np.int16)
    for line, (first, step, length) in enumerate(lines):
        cells = first + step * np.arange(length)
        places[line, goal[cells]] = 1 << np.arange(length)
        crosses = np.isin(np.arange(puzzle.cells), cells)[:, None] != np.isin(targets, cells)
        for tile in goal[cells]:
            crossed[tile, crosses & (targets != NO_CELL)] = line
    places[:, 0] = 0
    return LinearConflict(manhattan, np.array(lines), places, crossed)


@inlined
def _must_leave(conflicts: LinearConflict, state: Array, line: int) -> int:
    # Patience sorting, with the piles' tops as a set of bits. Each pile keeps one tile in the line.
    row, tops, leaving = unsigned(line), 0, 0
    first, step, length = conflicts.lines[row, 0], conflicts.lines[row, 1], conflicts.lines[row, 2]
    for n in range(length):
        place = conflicts.places[row, state[unsigned(first + n * step)]]
        higher = tops & -place
        tops ^= higher & -higher | place
        leaving += higher != 0
    return leaving
