"""Every board's distance in a small space, from one breadth-first search back from the goal."""

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined, kernel
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, Puzzle, neighbours
from pipeline.search.domains.tiles.ranks import Ranks, rank, ranks_of, unrank
from pipeline.search.domains.tiles.solutions import (
    LIMIT,
    OPTIMAL,
    PENDING,
    Solutions,
    TileSolver,
    blank_of,
    cost_limit,
)
from pipeline.search.intrinsics import cpu_seconds, publish_writes, signed

UNREACHED = 255

_SCAN = 1 << 16


def search_distances(puzzle: Puzzle, stop: StopFlag) -> Array:
    """The distances by rank. They are their own queue: a level is found by scanning for it."""
    ranks, board = ranks_of(puzzle), np.array(puzzle.goal, np.uint8)
    distances = np.full(puzzle.states, UNREACHED, np.uint8)
    distances[rank_all(board[None])] = 0
    children = np.empty(len(MOVES) * _SCAN, np.int64)
    for depth in range(UNREACHED):
        expanded = 0
        for start in range(0, puzzle.states, _SCAN):
            level = np.flatnonzero(distances[start : start + _SCAN] == depth)
            if len(level):
                stop.raise_if_set()
                _expand(ranks, level + start, distances, board, children)
                expanded += len(level)
        if not expanded:
            break
    return distances


class DistanceSolver(TileSolver):
    """Knows every board's distance, and finds a path by walking downhill."""

    def __init__(self, puzzle: Puzzle) -> None:
        super().__init__(puzzle)
        self._adjacent = neighbours(puzzle.rows, puzzle.columns)
        self.distances = search_distances(puzzle, StopFlag())

    def fill(self, boards: States, solutions: Solutions, limits: Limits, stop: StopFlag) -> None:
        _walk_all(self._adjacent, self.distances, boards, cost_limit(limits), solutions)


@kernel
def _rank_into(boards: States, found: Array) -> None:
    for row in range(len(boards)):
        found[row] = rank(boards[row])


def rank_all(boards: States) -> Array:
    found = np.empty(len(boards), np.int64)
    _rank_into(boards, found)
    return found


@kernel
def _expand(ranks: Ranks, level: Array, distances: Array, board: Array, children: Array) -> None:
    count = 0
    for parent in level:
        blank, order = divmod(parent, ranks.orders)
        unrank(ranks, blank, order, board)
        for cell in ranks.neighbours[blank]:
            if cell == NO_CELL:
                continue
            if abs(cell - blank) == 1:
                children[count] = cell * ranks.orders + order
            else:
                board[blank], board[cell] = board[cell], 0
                children[count] = rank(board)
                board[cell], board[blank] = board[blank], 0
            count += 1
    # The children are updated in a loop of their own, so that their cache misses overlap.
    further = distances[level[0]] + 1
    for child in children[:count]:
        distances[child] = min(distances[child], further)


@kernel
def _walk_all(
    adjacent: Array, distances: Array, boards: States, max_cost: int, solutions: Solutions
) -> None:
    for row, board in enumerate(boards):
        if solutions.status[row] != PENDING:
            continue
        started = cpu_seconds()
        solutions.bound[row] = cost = signed(distances[rank(board)])
        if cost <= max_cost:
            solutions.expanded[row] = cost
            moves = solutions.moves[row, :cost]
            solutions.generated[row] = _walk(adjacent, distances, board, moves)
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
            if distances[rank(board)] < len(moves) - step:
                moves[step], blank = move, cell
                break
            board[cell], board[blank] = board[blank], 0
    return looked_at
