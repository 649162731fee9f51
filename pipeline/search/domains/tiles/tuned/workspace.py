"""The arrays in which the tuned solver works, and the words that they hold.

A node is a row of words: its first moves, a header, then a placement for each slot.

    header  bits 0-7, 8-15  slack through each lens: half of what the bound leaves after g + h
            bits 16-31      g
            bits 32-        the state of the duplicate automaton

A child is one word until it has survived.

    bits 0-6    its move: four times the blank's cell, plus the direction
    bits 7-11   its parent's number in the batch
    bits 12-31  its state
    bits 32-39, 40-47  for each turn: twice its number in that turn, plus 1 if its estimate rose
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tiles.patterns.lookup import Tables
from pipeline.search.domains.tiles.patterns.pattern import View
from pipeline.search.domains.tiles.patterns.placement import distance_of
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, Puzzle, neighbours
from pipeline.search.domains.tiles.solutions import LONGEST_PATH
from pipeline.search.domains.tiles.tuned.duplicates import automaton
from pipeline.search.intrinsics import copy_bytes, signed, unsigned

BATCH = 32
"""As many parents as a child's word can number."""
RECORDED_MOVES = 32
"""A node remembers this many moves from the root, two bits each."""

PATH, HEADER, PLACEMENTS = range(3)
SLACK_BITS, DEPTH_SHIFT, STATE_SHIFT = 8, 16, 32
PARENT_SHIFT, _CHILD_STATE_SHIFT, TURNS_SHIFT, TURN_BITS = 7, 12, 32, 8

_SIGHT = np.dtype(
    [
        ("source", np.uint32),  # the tile's cell, as a bit
        ("both", np.uint32),  # that and the blank's
        ("before", np.uint32),  # the cells before both
        ("between", np.uint32),
        ("slack", np.uint32),  # 1 in the lens's field of the header
        ("slack_field", np.uint32),
        ("first_word", np.uint32),  # of the lens's placements in a node
        ("blank", np.uint32),  # its cell afterwards
    ]
)
"""A move as one lens sees it."""


class Workspace(NamedTuple):
    sights: Array
    """sights[2 * move + turn]"""
    steps: Array
    """steps[4 * state + n], for n below degree[state], are its children but for their parent."""
    degree: Array
    neighbours: Array
    stack: Array
    parents: Array
    children: Array
    placements: Array
    """placements[turn, n] is the one that changes for the turn's nth child."""
    addresses: Array
    blocks: Array
    slacks: Array
    root: Array
    second_reads: Array
    """A running count of the reads in second turns, which are the scattered ones."""


def workspace_for(puzzle: Puzzle, tables: Tables) -> Workspace:
    """With other `sights`, it serves any tables of the same shape."""
    width, most_children = width_of(tables), len(MOVES) * BATCH
    views = tuple(map(tuple, tables.views.tolist()))
    return Workspace(
        sights_for(puzzle.rows, puzzle.columns, views, len(tables.shape[0])),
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


@cache
def sights_for(rows: int, columns: int, views: tuple[View, ...], parts: int) -> Array:
    sights = np.zeros((rows * columns, len(MOVES), 2), _SIGHT)
    for (blank, direction), cell in np.ndenumerate(neighbours(rows, columns)):
        if cell != NO_CELL:
            turns = sorted(range(len(views)), key=lambda n: abs(views[n][cell] - views[n][blank]))
            for turn, lens in enumerate(turns):
                source, target = 1 << views[lens][cell], 1 << views[lens][blank]
                low, high, slack = min(source, target), max(source, target), 1 << SLACK_BITS * lens
                sights[blank, direction, turn] = (
                    *(source, source | target, low - 1, high - 2 * low),
                    *(slack, (slack << SLACK_BITS) - slack),
                    *(PLACEMENTS + lens * parts, views[lens][cell]),
                )
    return sights.ravel()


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
    """Of a node, in words. The compiler knows it."""
    return PLACEMENTS + len(tables.shape) * len(tables.shape[0])


@inlined
def depth_of(header: int) -> int:
    return header >> DEPTH_SHIFT & (1 << STATE_SHIFT - DEPTH_SHIFT) - 1


@inlined
def slack_of(header: int, lens: int) -> int:
    return header >> SLACK_BITS * lens & (1 << SLACK_BITS) - 1


@inlined
def total(tables: Tables, placements: Array, lens: int) -> int:
    """The estimate through one lens."""
    distance = 0
    for slot in tables.shape[lens]:
        distance += distance_of(placements[slot])
    return distance


@inlined
def parent_of(tables: Tables, child: int) -> int:
    """Its first word in the batch."""
    return (child >> PARENT_SHIFT) % BATCH * width_of(tables)


@inlined
def state_of(child: int) -> int:
    return (child & (1 << TURNS_SHIFT) - 1) >> _CHILD_STATE_SHIFT


@inlined
def sight_of(work: Workspace, child: int, turn: int) -> Any:
    return work.sights[unsigned(2 * (child & (1 << PARENT_SHIFT) - 1) + turn)]


@inlined
def copy_words(target: Array, to: int, source: Array, start: int, count: int) -> None:
    copy_bytes(
        signed(target.ctypes.data) + 8 * to, signed(source.ctypes.data) + 8 * start, 8 * count
    )
