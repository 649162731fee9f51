"""Replay solutions, to list the states along them and to name moves by another convention."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, Boards
from pipeline.search.domains.tiles.puzzle import MOVES, Puzzle, neighbours

_OPPOSITES = str.maketrans(MOVES, MOVES[::-1])
_NUMBERED = bytes.maketrans(MOVES.encode(), bytes(range(len(MOVES))))


class Paths(NamedTuple):
    """A row for every state on every path, from its origin to the goal."""

    origins: Array
    """Places among the boards that were given."""
    steps: Array
    boards: Boards


def replay(puzzle: Puzzle, boards: Boards, solutions: Sequence[str | None]) -> Paths:
    """A board with no solution is a path of one state."""
    lengths = np.array([len(solution or "") for solution in solutions], np.int64)
    letters = "".join(filter(None, solutions)).encode().translate(_NUMBERED)
    moves, first_moves = np.frombuffer(letters, np.uint8), lengths.cumsum() - lengths
    first_rows = first_moves + np.arange(len(boards))
    origins = np.repeat(np.arange(len(boards)), lengths + 1)
    states = boards[origins]
    for step in range(lengths.max(initial=0)):
        going = np.flatnonzero(lengths > step)
        moved = states[first_rows[going] + step]
        puzzle.play(moved, moves[first_moves[going] + step])
        states[first_rows[going] + step + 1] = moved
    return Paths(origins, np.arange(len(origins)) - first_rows[origins], states)


def rename_solutions(
    puzzle: Puzzle, boards: Boards, solutions: Sequence[str | None], convention: str
) -> list[str | None]:
    if convention == "tile":
        return [solution and solution.translate(_OPPOSITES) for solution in solutions]
    paths = replay(puzzle, boards, solutions)
    # The tile that moves lands where the blank was.
    blanks = paths.boards[:-1].argmin(axis=1)
    tiles = list(map(str, paths.boards[1:][np.arange(len(blanks)), blanks].tolist()))
    starts = np.flatnonzero(paths.steps == 0).tolist()
    return [
        solution and " ".join(tiles[start : start + len(solution)])
        for solution, start in zip(solutions, starts, strict=True)
    ]


def rename_choices(
    puzzle: Puzzle, boards: Boards, choices: Sequence[str | None], convention: str
) -> list[str | None]:
    """Each of `choices` is a set of first moves."""
    if convention == "tile":
        return [each and "".join(sorted(each.translate(_OPPOSITES))) for each in choices]
    targets = neighbours(puzzle.rows, puzzle.columns)[boards.argmin(axis=1)]
    beside = np.take_along_axis(boards, targets, axis=1).tolist()
    return [
        each and " ".join(map(str, sorted(tiles[MOVES.index(letter)] for letter in each)))
        for each, tiles in zip(choices, beside, strict=True)
    ]
