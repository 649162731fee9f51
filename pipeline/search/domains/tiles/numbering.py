"""Number the solvable boards of a puzzle, in order or in a seeded shuffle.

A board is a row of mixed-radix digits: the blank's cell, then for each other cell which of the
remaining tiles it holds. The last two tiles need no digit: just one of their orders is solvable.
"""

import math

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.draws import feistel, keys_of, uniform

_ROUNDS = 48
_MOST_NUMBERED_CELLS = 25


def enumerate_boards(puzzle: Puzzle, start: int, stop: int) -> States:
    return _decode(puzzle, *_halves(puzzle, start, stop))


def sample_boards(puzzle: Puzzle, seed: int, start: int, stop: int) -> States:
    """Places `start` to `stop` of a shuffle of the whole space."""
    if puzzle.cells > _MOST_NUMBERED_CELLS:
        return _draw_boards(puzzle, seed, start, stop)
    high, low = _halves(puzzle, start, stop)
    high_size, low_size = (math.prod(radices) for radices in _radices(puzzle))
    high, low = feistel(high, low, (high_size, low_size), keys_of(seed, _ROUNDS))
    return _decode(puzzle, high, low)


def _draw_boards(puzzle: Puzzle, seed: int, start: int, stop: int) -> States:
    """Draw boards independently. Among more than 10**26 boards, a repeat is not expected."""
    keys = np.array([uniform(seed, index, puzzle.cells) for index in range(start, stop)])
    boards = keys.reshape(-1, puzzle.cells).argsort(axis=1).astype(np.uint8)
    # Exchanging tiles 1 and 2 pairs each unsolvable board with a solvable one.
    exchanged = np.array([0, 2, 1, *range(3, puzzle.cells)], np.uint8)[boards]
    return np.where(puzzle.solvable(boards)[:, None], boards, exchanged)


def _radices(puzzle: Puzzle) -> tuple[range, range]:
    """The radices of a board's digits, in two halves, since 25!/2 does not fit a word."""
    middle = max(3, puzzle.cells * 2 // 3)
    return range(puzzle.cells, middle, -1), range(middle, 2, -1)


def _halves(puzzle: Puzzle, start: int, stop: int) -> tuple[Array, Array]:
    return np.divmod(np.arange(start, stop, dtype=np.uint64), math.prod(_radices(puzzle)[1]))


def _decode(puzzle: Puzzle, high: Array, low: Array) -> States:
    digits = np.zeros((puzzle.cells, len(high)), np.uint8)
    for number, radices in zip((high, low), _radices(puzzle), strict=True):
        for radix in reversed(radices):
            number, digits[puzzle.cells - radix] = np.divmod(number, radix)
    blanks, tiles = digits[0], digits[1:]
    for place in reversed(range(len(tiles))):
        tiles[place + 1 :] += tiles[place + 1 :] >= tiles[place]

    holds_tile = np.arange(puzzle.cells) != blanks[:, None]
    boards = np.zeros(holds_tile.shape, np.uint8)
    boards[holds_tile] = tiles.T.ravel() + 1
    tiles[-2:] = np.where(puzzle.solvable(boards), tiles[-2:], tiles[:-3:-1])
    boards[holds_tile] = tiles.T.ravel() + 1
    return boards
