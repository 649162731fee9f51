"""Label a small space from one breadth-first search, backward from the goal."""

import numpy as np

from pipeline.search.arrays import Array, Boards
from pipeline.search.compiled import inlined, kernel
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.puzzle import NO_CELL, Puzzle, neighbours
from pipeline.search.domains.tiles.solutions import (
    LIMIT,
    LONGEST_PATH,
    OPTIMAL,
    PENDING,
    Solutions,
    TileSolver,
    blank_of,
)
from pipeline.search.intrinsics import count_ones, cpu_seconds, publish_writes, signed

UNREACHED = 255


class DistanceSolver(TileSolver):
    """Knows every board's distance, and finds a path by walking downhill."""

    def __init__(self, puzzle: Puzzle) -> None:
        super().__init__(puzzle)
        self._adjacent = neighbours(puzzle.rows, puzzle.columns)
        self.distances = np.full(puzzle.states, UNREACHED, np.uint8)
        queue = np.empty((puzzle.states + 1, puzzle.cells), np.uint8)
        queue[0] = puzzle.goal
        _search(self._adjacent, queue, self.distances)

    def fill(self, boards: Boards, solutions: Solutions, limits: Limits, stop: StopFlag) -> None:
        max_cost = (
            LONGEST_PATH if limits.max_cost is None else min(int(limits.max_cost), LONGEST_PATH)
        )
        _walk_all(self._adjacent, self.distances, boards, max_cost, solutions)


@inlined
def _rank(board: Array) -> int:
    """The number that `space` gives a solvable board."""
    rank, seen, radix = blank_of(board), 0, len(board) - 1
    for cell in range(len(board)):
        tile = signed(board[cell])
        if tile and radix > 2:
            rank = rank * radix + tile - 1 - count_ones(seen & (1 << tile) - 1)
            seen |= 1 << tile
            radix -= 1
    return rank


@kernel
def _search(adjacent: Array, queue: Boards, distances: Array) -> None:
    distances[_rank(queue[0])] = 0
    end = 1
    for position in range(len(distances)):
        board = queue[position]
        blank, distance = blank_of(board), distances[_rank(board)]
        for cell in adjacent[blank]:
            if cell == NO_CELL:
                continue
            child = queue[end]
            for each, tile in enumerate(board):
                child[each] = tile
            child[blank], child[cell] = child[cell], 0
            rank = _rank(child)
            if distances[rank] == UNREACHED:
                distances[rank] = distance + 1
                end += 1


@kernel
def _walk_all(
    adjacent: Array, distances: Array, boards: Boards, max_cost: int, solutions: Solutions
) -> None:
    for row, board in enumerate(boards):
        if solutions.status[row] != PENDING:
            continue
        started = cpu_seconds()
        solutions.bound[row] = cost = signed(distances[_rank(board)])
        if cost <= max_cost:
            solutions.expanded[row] = cost
            solutions.generated[row] = _walk(
                adjacent, distances, board, solutions.moves[row, :cost]
            )
        solutions.seconds[row] = cpu_seconds() - started
        publish_writes()
        solutions.status[row] = OPTIMAL if cost <= max_cost else LIMIT


@inlined
def _walk(adjacent: Array, distances: Array, board: Array, moves: Array) -> int:
    """Fill `moves` with a path to the goal. Returns how many boards it looked at."""
    blank, looked_at = blank_of(board), 0
    for step in range(len(moves)):
        for move, cell in enumerate(adjacent[blank]):
            if cell == NO_CELL:
                continue
            looked_at += 1
            board[blank], board[cell] = board[cell], 0
            if distances[_rank(board)] < len(moves) - step:
                moves[step], blank = move, cell
                break
            board[cell], board[blank] = board[blank], 0
    return looked_at
