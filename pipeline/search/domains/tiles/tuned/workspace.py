"""The arrays in which the tuned solver works, and the layout of their words.

A node is a row of words: its first moves, a header, then a placement for each table.

    header  bits 0-7, 8-15  its *slack* in each lookup: half of what the bound leaves after g + h
            bits 16-31      g
            bits 32-        the state of the duplicate automaton

A child is tested against one lookup in each of two *stages*, and is one word until it passes both.

    bits 0-6    its move: four times the blank's cell, plus the move's number in MOVES
    bits 7-11   its parent's number in the batch
    bits 12-31  its state of the duplicate automaton
    bits 32-39, 40-47  for each stage: twice its number in that stage, plus 1 if its estimate rose
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tiles.patterns.lookup import Tables
from pipeline.search.domains.tiles.patterns.pattern import Symmetry
from pipeline.search.domains.tiles.patterns.placement import distance_of
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, Puzzle, neighbours
from pipeline.search.domains.tiles.solutions import LONGEST_PATH
from pipeline.search.domains.tiles.tuned.duplicates import automaton
from pipeline.search.intrinsics import copy_bytes, signed, unsigned

BATCH = 32
"""The parents that are expanded together: as many as a child's word can number."""
RECORDED_MOVES = 32
"""A node remembers this many moves from the root, two bits each."""

PATH, HEADER, PLACEMENTS = range(3)
SLACK_BITS, DEPTH_SHIFT, STATE_SHIFT = 8, 16, 32
PARENT_SHIFT, _CHILD_STATE_SHIFT, STAGES_SHIFT, STAGE_BITS = 7, 12, 32, 8

_MAPPED_MOVE = np.dtype(
    [
        ("source", np.uint32),  # the tile's cell, as a bit
        ("both", np.uint32),  # the tile's cell and the blank's
        ("before", np.uint32),  # the cells before both
        ("between", np.uint32),
        ("slack", np.uint32),  # 1 in the lookup's field of the header
        ("slack_field", np.uint32),
        ("first_word", np.uint32),  # of the lookup's placements in a node
        ("blank", np.uint32),  # the blank's cell after the move
    ]
)
"""A move mapped onto the canonical board by one lookup's symmetry."""


class Workspace(NamedTuple):
    mapped_moves: Array
    """mapped_moves[2 * move + stage] is the move in the lookup that this stage reads."""
    steps: Array
    """steps[4 * state + n], for n below degree[state], is a child's word without its parent."""
    degree: Array
    neighbours: Array
    stack: Array
    parents: Array
    children: Array
    placements: Array
    """placements[stage, n] is the placement that the move changes in the stage's nth child."""
    addresses: Array
    blocks: Array
    slacks: Array
    root: Array
    second_reads: Array
    """A running count of the table reads in second stages, which are the scattered ones."""


def workspace_for(puzzle: Puzzle, tables: Tables) -> Workspace:
    """With other `mapped_moves`, the workspace serves any `Tables` with the same `lookups`."""
    width, most_children = width_of(tables), len(MOVES) * BATCH
    return Workspace(
        map_moves(puzzle, tables),
        *_steps(puzzle.rows, puzzle.columns),
        neighbours=neighbours(puzzle.rows, puzzle.columns),
        # The stack is sorted by depth, and no depth holds more than one batch's children.
        stack=np.zeros((LONGEST_PATH + 3) * most_children * width, np.int64),
        parents=np.zeros(BATCH * width, np.int64),
        children=np.zeros(most_children, np.int64),
        placements=np.zeros((2, most_children), np.int64),
        addresses=np.zeros(most_children, np.int64),
        blocks=np.zeros(most_children, np.int64),
        slacks=np.zeros(most_children, np.int64),
        root=np.zeros(width - PLACEMENTS, np.int64),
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
                slack = 1 << SLACK_BITS * lookup
                mapped_moves[blank, move, stage] = (
                    *(source, source | target, low - 1, high - 2 * low),
                    *(slack, (slack << SLACK_BITS) - slack),
                    *(PLACEMENTS + lookup * parts, symmetries[lookup][cell]),
                )
    return mapped_moves.ravel()


@cache
def _steps(rows: int, columns: int) -> tuple[Array, Array]:
    blanks, following = automaton(rows, columns)
    moves = len(MOVES) * blanks[:, None] + np.arange(len(MOVES))
    # Last pushed is first searched. The automaton keeps the earliest of equal walks, so following
    # its order meets a solution soonest.
    steps = np.where(following < 0, 0, following << _CHILD_STATE_SHIFT | moves)[:, ::-1]
    steps = np.take_along_axis(steps, np.argsort(steps == 0, axis=1, kind="stable"), axis=1)
    return steps.astype(np.uint32).ravel(), np.count_nonzero(steps, axis=1).astype(np.uint8)


@inlined
def width_of(tables: Tables) -> int:
    """The number of words in a node, which is a constant to the compiler."""
    return PLACEMENTS + len(tables.lookups) * len(tables.lookups[0])


@inlined
def depth_of(header: int) -> int:
    return header >> DEPTH_SHIFT & (1 << STATE_SHIFT - DEPTH_SHIFT) - 1


@inlined
def slack_of(header: int, lookup: int) -> int:
    return header >> SLACK_BITS * lookup & (1 << SLACK_BITS) - 1


@inlined
def lookup_sum(tables: Tables, placements: Array, lookup: int) -> int:
    """One lookup's estimate: the sum of its placements' distances."""
    distance = 0
    for table in tables.lookups[lookup]:
        distance += distance_of(placements[table])
    return distance


@inlined
def parent_of(tables: Tables, child: int) -> int:
    """The index in `Workspace.parents` of the first word of the child's parent."""
    return (child >> PARENT_SHIFT) % BATCH * width_of(tables)


@inlined
def state_of(child: int) -> int:
    return (child & (1 << STAGES_SHIFT) - 1) >> _CHILD_STATE_SHIFT


@inlined
def mapped_move(work: Workspace, child: int, stage: int) -> Any:
    return work.mapped_moves[unsigned(2 * (child & (1 << PARENT_SHIFT) - 1) + stage)]


@inlined
def copy_words(target: Array, to: int, source: Array, start: int, count: int) -> None:
    copy_bytes(
        signed(target.ctypes.data) + 8 * to, signed(source.ctypes.data) + 8 * start, 8 * count
    )
