"""Boards at the ends of random walks from the goal."""

import numpy as np

from pipeline.search.arrays import Array, Boards
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, Puzzle, neighbours
from pipeline.search.domains.tiles.space import keys_of, scramble


def walk_boards(
    puzzle: Puzzle, lengths: range, backtracks: bool, seed: int, start: int, stop: int
) -> tuple[Boards, Array]:
    """Walks `start` to `stop` of the seed's sequence, and how long each was.

    A walk depends only on the seed and its place. Its length only bounds its board's distance.
    """
    place_key, length_key, *step_keys = keys_of(f"walk {seed}", 2 + lengths[-1])
    walks = scramble(np.arange(start, stop, dtype=np.uint64) + place_key)
    drawn = lengths.start + _below(len(lengths), walks + length_key)
    boards = np.tile(np.array(puzzle.goal, np.uint8), (len(walks), 1))
    is_legal = neighbours(puzzle.rows, puzzle.columns) != NO_CELL
    moves = np.zeros(len(walks), np.int64)
    ends = boards.copy()
    for step, key in enumerate(step_keys):
        allowed = is_legal[boards.argmin(axis=1)]
        if step and not backtracks:
            allowed[np.arange(len(walks)), len(MOVES) - 1 - moves] = False
        counted = allowed.cumsum(axis=1)
        moves = (counted > _below(counted[:, -1], walks + key)[:, None]).argmax(axis=1)
        puzzle.play(boards, moves)
        ends[drawn == step + 1] = boards[drawn == step + 1]
    return ends, drawn


def _below(bounds: Array | int, words: Array) -> Array:
    return np.asarray((scramble(words) >> 1).astype(np.int64) % bounds)
