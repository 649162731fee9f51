"""The arrays in which the tuned solver works."""

from functools import cache
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.patterns.lookup import Tables
from pipeline.search.domains.tiles.patterns.pattern import Symmetry
from pipeline.search.domains.tiles.patterns.placement import DISTANCE_SHIFT
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, Puzzle, neighbours
from pipeline.search.domains.tiles.solutions import LONGEST_PATH
from pipeline.search.domains.tiles.tuned.duplicates import automaton
from pipeline.search.domains.tiles.tuned.nodes import (
    BATCH,
    PLACEMENTS,
    STATE_SHIFT,
    width_of,
)

CHILD_WORDS = 4
"""A child that is being tested has its header, its placement in each stage, and an address."""

_MAPPED_MOVE = np.dtype(
    [
        ("change", np.int64),  # to the placement, if its distance rises
        ("source", np.uint32),  # the tile's cell, as a bit
        ("first_word", np.uint32),  # of the lookup's placements in a node
        ("blank", np.uint32),  # the blank's cell after the move
        ("before", np.uint32),  # the cells before both the tile's and the blank's
        ("between", np.uint32),
    ],
    align=True,
)
"""A move mapped onto the canonical board by one lookup's symmetry."""


class Workspace(NamedTuple):
    mapped_moves: Array
    """mapped_moves[2 * move + stage] is the move in the lookup that this stage reads."""
    steps: Array
    """steps[4 * state + n], for n below degree[state], is a child's move and state."""
    degree: Array
    neighbours: Array
    root: Array
    stack: Array
    children: Array
    parents: Array
    second_reads: Array
    """A running count of the table reads in second stages, which are the scattered ones."""


def workspace_for(puzzle: Puzzle, tables: Tables) -> Workspace:
    """With other `mapped_moves`, the workspace serves any `Tables` with the same `lookups`."""
    width, most_children = width_of(tables), len(MOVES) * BATCH
    # The stack is sorted by depth, and no depth holds more than one batch's children.
    highest = (LONGEST_PATH + 3) * most_children
    return Workspace(
        map_moves(puzzle, tables),
        *_steps(puzzle.rows, puzzle.columns),
        neighbours=neighbours(puzzle.rows, puzzle.columns),
        root=np.zeros(width - PLACEMENTS, np.int64),
        stack=np.zeros(highest * width, np.int64),
        children=np.zeros(most_children * CHILD_WORDS, np.int64),
        parents=np.zeros(BATCH * width, np.int64),
        second_reads=np.zeros(1, np.int64),
    )


def map_moves(puzzle: Puzzle, tables: Tables) -> Array:
    symmetries = tuple(map(tuple, tables.symmetries.tolist()))
    return _map_moves(puzzle.rows, puzzle.columns, symmetries, len(tables.lookups[0]))


@cache
def _map_moves(rows: int, columns: int, symmetries: tuple[Symmetry, ...], parts: int) -> Array:
    mapped_moves = np.zeros((rows * columns, len(MOVES), 2), _MAPPED_MOVE)
    for (blank, move), cell in np.ndenumerate(neighbours(rows, columns)):
        if cell != NO_CELL:
            lengths = [abs(symmetry[cell] - symmetry[blank]) for symmetry in symmetries]
            for stage, lookup in enumerate(np.argsort(lengths, kind="stable").tolist()):
                source, target = 1 << symmetries[lookup][cell], 1 << symmetries[lookup][blank]
                low, high = sorted((source, target))
                mapped_moves[blank, move, stage] = (
                    target - source + (1 << DISTANCE_SHIFT),
                    *(source, PLACEMENTS + lookup * parts, symmetries[lookup][cell]),
                    *(low - 1, high - 2 * low),
                )
    return mapped_moves.ravel()


@cache
def _steps(rows: int, columns: int) -> tuple[Array, Array]:
    blanks, following = automaton(rows, columns)
    moves = len(MOVES) * blanks[:, None] + np.arange(len(MOVES))
    # Last pushed is first searched. The automaton keeps the earliest of equal walks, so following
    # its order meets a solution soonest.
    steps = np.where(following < 0, 0, following << STATE_SHIFT | moves)[:, ::-1]
    steps = np.take_along_axis(steps, np.argsort(steps == 0, axis=1, kind="stable"), axis=1)
    return steps.astype(np.uint32).ravel(), np.count_nonzero(steps, axis=1).astype(np.uint8)
