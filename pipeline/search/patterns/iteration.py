"""The inner loop of IDA*, batched so that many table reads are in flight at once.

Each round pops a batch of nodes and lists their moves. Then, for each lens in turn, it computes
and prefetches every child's entry, reads them all, and keeps the survivors without branching.
Where the lenses are crossed, a move is horizontal through one of them, and there its entry is close
to the parent's and usually cached. That lens goes first, so a pruned child seldom touches memory.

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
from pipeline.search.domains.tiles.puzzle import MOVES, NO_CELL, Puzzle, neighbours
from pipeline.search.domains.tiles.solutions import LONGEST_PATH
from pipeline.search.intrinsics import copy_bytes, load_uint32, prefetch, signed, unsigned
from pipeline.search.patterns.duplicates import automaton
from pipeline.search.patterns.lookup import Tables, block_address, locate, rises, row_address
from pipeline.search.patterns.pattern import View
from pipeline.search.patterns.placement import (
    DISTANCE_SHIFT,
    SLOT_SHIFT,
    distance_of,
    jump,
)

BATCH = 32
RECORDED_MOVES = 32
"""A node remembers this many moves from the root, two bits each."""

PATH, HEADER, PLACEMENTS = range(3)
SLACK_BITS, DEPTH_SHIFT, STATE_SHIFT = 8, 16, 32
_PARENT_SHIFT, _CHILD_STATE_SHIFT, _TURNS_SHIFT, _TURN_BITS = 7, 12, 32, 8
_STATES = (1 << _TURNS_SHIFT - _CHILD_STATE_SHIFT) - 1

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
    width, most_children = PLACEMENTS + len(tables.slots), len(MOVES) * BATCH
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
    return PLACEMENTS + len(tables.shape) * len(tables.shape[0])


@inlined
def depth_of(header: int) -> int:
    return header >> DEPTH_SHIFT & (1 << STATE_SHIFT - DEPTH_SHIFT) - 1


@inlined
def slack_of(header: int, lens: int) -> int:
    return header >> SLACK_BITS * lens & (1 << SLACK_BITS) - 1


@inlined
def total(tables: Tables, placements: Array, lens: int) -> int:
    distance = 0
    for slot in tables.shape[lens]:
        distance += distance_of(placements[slot])
    return distance


@inlined
def locate_root(tables: Tables, work: Workspace, board: Array) -> int:
    """Fill in the placements of `board`. Returns its estimate."""
    parts = len(tables.shape[0])
    for slot in range(len(work.root)):
        work.root[slot] = locate(tables, slot // parts, slot, board) | slot << SLOT_SHIFT
    return max(total(tables, work.root, 0), total(tables, work.root, len(tables.shape) - 1))


@inlined
def push_root(tables: Tables, work: Workspace, blank: int, bound: int) -> None:
    header = blank << STATE_SHIFT
    for lens in range(len(tables.shape)):
        header |= (bound - total(tables, work.root, lens)) // 2 << SLACK_BITS * lens
    work.stack[PATH], work.stack[HEADER] = 0, header
    for slot, placement in enumerate(work.root):
        work.stack[PLACEMENTS + slot] = placement


@inlined
def expand_batch(tables: Tables, work: Workspace, first: int, count: int) -> tuple[int, int]:
    """Replace the stack's top nodes by their children. Returns how many were made and are kept."""
    generated = _list_children(tables, work, first, count)
    if tables.crossed:  # two calls, so that the loop is compiled for each
        _aim(tables, work, 0, generated, False)
    else:
        _aim(tables, work, 0, generated, True)
    alive = _sift(work, 0, generated)
    if len(tables.shape) == 2:
        work.second_reads[0] += alive
        _aim(tables, work, 1, alive, True)
        alive = _sift(work, 1, alive)
    _push(tables, work, first, alive)
    return generated, alive


@inlined
def copy_words(target: Array, to: int, source: Array, start: int, count: int) -> None:
    copy_bytes(
        signed(target.ctypes.data) + 8 * to, signed(source.ctypes.data) + 8 * start, 8 * count
    )


@inlined
def _list_children(tables: Tables, work: Workspace, first: int, count: int) -> int:
    width, listed = width_of(tables), 0
    copy_words(work.parents, 0, work.stack, first * width, count * width)
    for parent in range(count):
        state = work.parents[unsigned(parent * width + HEADER)] >> STATE_SHIFT
        # Writing all four and counting only the allowed ones avoids a branch.
        for n in range(4):
            step = work.steps[unsigned(4 * state + n)]
            work.children[unsigned(listed + n)] = step | parent << _PARENT_SHIFT
        listed += work.degree[unsigned(state)]
    return listed


@inlined
def _parent_of(tables: Tables, child: int) -> int:
    """Its first word in the batch."""
    return (child >> _PARENT_SHIFT) % BATCH * width_of(tables)


@inlined
def _sight_of(work: Workspace, child: int, turn: int) -> Any:
    return work.sights[unsigned(2 * (child & (1 << _PARENT_SHIFT) - 1) + turn)]


@inlined
def _aim(tables: Tables, work: Workspace, turn: int, count: int, may_be_vertical: bool) -> None:
    """Work out each child's entry through the turn's lens, and start to fetch it."""
    for n in range(count):
        child = work.children[n]
        parent, sight = _parent_of(tables, child), _sight_of(work, child, turn)
        placement = work.parents[unsigned(parent + sight.first_word)]
        for part in range(1, len(tables.shape[0])):
            other = work.parents[unsigned(parent + sight.first_word + part)]
            placement = other if other & sight.source else placement
        placement ^= sight.both
        if may_be_vertical:
            placement = jump(placement, sight.before, sight.between, sight.source < sight.between)
        work.placements[turn, n], slot = placement, placement >> SLOT_SHIFT
        work.slacks[n] = work.parents[unsigned(parent + HEADER)] & sight.slack_field
        work.addresses[n] = row_address(tables, slot, placement)
        # On 5x5 even the block's number is a cache miss.
        work.blocks[n] = block = block_address(tables, slot, placement, sight.blank)
        prefetch(block)
    for n in range(count):
        work.addresses[n] = address = work.addresses[n] + load_uint32(work.blocks[n])
        prefetch(address >> 3)


@inlined
def _sift(work: Workspace, turn: int, count: int) -> int:
    """Read the entries, and keep the children that are within the bound. Returns how many."""
    alive = 0
    for n in range(count):
        rise = rises(distance_of(work.placements[turn, n]), work.addresses[n])
        verdict = 2 * n + rise << _TURNS_SHIFT + _TURN_BITS * turn
        work.children[unsigned(alive)] = work.children[n] | verdict
        alive += work.slacks[n] >= rise
    return alive


@inlined
def _push(tables: Tables, work: Workspace, height: int, count: int) -> None:
    width = width_of(tables)
    for n in range(count):
        child, node = work.children[n], (height + n) * width
        state, parent = child >> _CHILD_STATE_SHIFT & _STATES, _parent_of(tables, child)
        prefetch(signed(work.steps.ctypes.data) + 16 * state)
        header = work.parents[unsigned(parent + HEADER)] & (1 << STATE_SHIFT) - 1
        depth = depth_of(header)
        copy_words(work.stack, node, work.parents, parent, width)
        for turn in range(len(tables.shape)):
            verdict = child >> _TURNS_SHIFT + _TURN_BITS * turn & (1 << _TURN_BITS) - 1
            placement, rise = work.placements[turn, verdict >> 1], verdict & 1
            word = node + PLACEMENTS + (placement >> SLOT_SHIFT)
            work.stack[unsigned(word)] = placement + (2 * rise - 1 << DISTANCE_SHIFT)
            header -= rise * _sight_of(work, child, turn).slack
        move = (child & 3) * (depth < RECORDED_MOVES) << (2 * depth & 63)
        work.stack[unsigned(node + PATH)] = work.parents[unsigned(parent + PATH)] | move
        work.stack[unsigned(node + HEADER)] = header + (1 << DEPTH_SHIFT) | state << STATE_SHIFT
