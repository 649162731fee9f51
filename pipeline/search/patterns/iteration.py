"""One iteration of IDA*, batched so that many table reads are in flight at once.

Each round pops a batch of nodes and lists their moves. Then, for each view in turn, it computes
and prefetches every child's entry, reads them all, and keeps the survivors without branching.
Where the reflection is a transposition, a move is horizontal in one of the views,
and there its entry is close to the parent's and usually cached. That view goes first, so a pruned
child seldom touches memory at all.

A node is a row of words: its first moves, a header, then a placement for each slot.

    header  bits 0-7, 8-15  slack in each view: half of what the bound leaves after g + h
            bits 16-31      g
            bits 32-        the state of the duplicate automaton
"""

from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tiles.puzzle import MOVES, Puzzle, neighbours
from pipeline.search.domains.tiles.solutions import LONGEST_PATH
from pipeline.search.intrinsics import copy_bytes, load_uint32, prefetch, signed, unsigned
from pipeline.search.patterns.duplicates import automaton
from pipeline.search.patterns.lookup import Tables, block_address, rises, row_address
from pipeline.search.patterns.placement import DISTANCE_SHIFT, distance_of, slide

BATCH = 24
RECORDED_MOVES = 32
"""A node remembers this many moves from the root, two bits each."""

SHARES = 1 << 12
"""An iteration can be split into this many shares, by a hash of each node's first moves."""
_SHARED_DEPTH = 20
_MIXER = 0x2545F4914F6CDD1D

PATH, HEADER, PLACEMENTS = range(3)
SLACK_BITS, DEPTH_SHIFT, STATE_SHIFT = 8, 16, 32

_STEP = np.dtype(
    [
        ("state", np.uint16),
        ("move", np.uint8),
        ("first_view", np.uint8),
        ("source", np.uint8, (2,)),  # the tile's cell and the blank's, for each pass
        ("target", np.uint8, (2,)),
    ]
)
_CHILD = np.dtype(
    [
        ("parent", np.uint32),
        ("step", np.uint32),
        ("slot", np.uint32, (2,)),
        ("placement", np.int64, (2,)),
        ("header", np.int64),
    ]
)


class Workspace(NamedTuple):
    steps: Array
    """The allowed moves of automaton state s are steps[4 * s : 4 * s + degree[s]]."""
    degree: Array
    stack: Array
    parents: Array
    children: Array
    alive: Array
    addresses: Array
    blocks: Array
    root: Array


def workspace_for(puzzle: Puzzle, tables: Tables) -> Workspace:
    states = automaton(puzzle.rows, puzzle.columns)
    adjacent = neighbours(puzzle.rows, puzzle.columns).tolist()
    views = tables.views.tolist()
    steps = np.zeros((len(states), len(MOVES)), _STEP)
    blanks = dict(enumerate(range(puzzle.cells)))
    for state, allowed in enumerate(states):
        blank = blanks[state]
        for n, (cell, following) in enumerate(allowed):
            blanks[following] = cell
            first = int(abs(views[0][cell] - views[0][blank]) != 1) % len(views)
            passes = views[first], views[first - 1]
            sources, targets = ([view[c] for view in passes] for c in (cell, blank))
            steps[state, n] = following, adjacent[blank].index(cell), first, sources, targets
    width = PLACEMENTS + len(tables.slots)
    most_children = len(MOVES) * BATCH
    return Workspace(
        steps=steps.ravel(),
        degree=np.array([len(allowed) for allowed in states], np.uint8),
        # The stack is sorted by depth, and no depth holds more than one batch's children.
        stack=np.zeros((LONGEST_PATH + 1) * most_children * width, np.int64),
        parents=np.zeros(BATCH * width, np.int64),
        children=np.zeros(most_children, _CHILD),
        alive=np.zeros(most_children, np.uint32),
        addresses=np.zeros(most_children, np.int64),
        blocks=np.zeros(most_children, np.int64),
        root=np.zeros(width - PLACEMENTS, np.int64),
    )


@inlined
def width_of(tables: Tables) -> int:
    return PLACEMENTS + len(tables.shape) * len(tables.shape[0])


@inlined
def depth_of(header: int) -> int:
    return header >> DEPTH_SHIFT & (1 << STATE_SHIFT - DEPTH_SHIFT) - 1


@inlined
def expand_batch(
    tables: Tables, work: Workspace, height: int, shares: tuple[int, int]
) -> tuple[int, int, int]:
    """Replace the top of the stack by its children. Returns height, expanded and generated."""
    expanded = min(height, BATCH)
    height -= expanded
    generated = _list_children(tables, work, height, expanded)
    alive = _look_up(tables, work, 0, generated)
    if len(tables.shape) == 2:
        alive = _look_up(tables, work, 1, alive)
    _push(tables, work, height, alive)
    if shares[1] - shares[0] < SHARES:
        alive = _keep_shares(tables, work, height, alive, shares)
    return height + alive, expanded, generated


@inlined
def _keep_shares(
    tables: Tables, work: Workspace, first: int, count: int, shares: tuple[int, int]
) -> int:
    """Drop the new nodes that head another share's subtree. Returns how many remain."""
    width, kept = width_of(tables), 0
    if count == 0 or depth_of(work.stack[first * width + HEADER]) > _SHARED_DEPTH:
        return count  # the first is the shallowest
    for node in range(first * width, (first + count) * width, width):
        share = work.stack[node + PATH] * _MIXER >> 51 & SHARES - 1
        if depth_of(work.stack[node + HEADER]) != _SHARED_DEPTH or shares[0] <= share < shares[1]:
            for word in range(width):
                work.stack[(first + kept) * width + word] = work.stack[node + word]
            kept += 1
    return kept


@inlined
def _list_children(tables: Tables, work: Workspace, first: int, count: int) -> int:
    width, listed = width_of(tables), 0
    _copy_words(work.parents, 0, work.stack, first * width, count * width)
    for parent in range(0, count * width, width):
        state = unsigned(work.parents[unsigned(parent + HEADER)] >> STATE_SHIFT)
        # Writing all four and counting only the allowed ones avoids a branch.
        for n in range(4):
            child = work.children[unsigned(listed + n)]
            child.parent, child.step = parent, 4 * state + n
        listed += work.degree[state]
    return listed


@inlined
def _look_up(tables: Tables, work: Workspace, turn: int, count: int) -> int:
    """Read one more view for the children that are still alive. Returns how many remain."""
    parts = len(tables.shape[0])
    for n in range(count):
        child = work.children[work.alive[n] if turn else unsigned(n)]
        step = work.steps[child.step]
        source, target = signed(step.source[turn]), signed(step.target[turn])
        slot = signed(step.first_view ^ turn) * parts
        view = child.parent + PLACEMENTS + slot
        for part in range(1, parts):
            slot += part * (work.parents[unsigned(view + part)] >> source & 1)
        before = work.parents[unsigned(child.parent + PLACEMENTS + slot)]
        if turn == 0 and tables.transposed:
            placement = before ^ (1 << source | 1 << target)  # horizontal: the order stays
        else:
            placement = slide(before, source, target)
        child.slot[turn], child.placement[turn] = slot, placement
        work.addresses[n] = row_address(tables, slot, placement)
        # On 5x5 even the block's number is a cache miss.
        work.blocks[n] = block = block_address(tables, slot, placement, source)
        prefetch(block)

    for n in range(count):
        work.addresses[n] = address = work.addresses[n] + load_uint32(work.blocks[n])
        prefetch(address >> 3)

    alive = 0
    for n in range(count):
        number = work.alive[n] if turn else unsigned(n)
        child = work.children[number]
        header = child.header if turn else work.parents[unsigned(child.parent + HEADER)]
        shift = SLACK_BITS * (work.steps[child.step].first_view ^ turn)
        rise = rises(distance_of(child.placement[turn]), work.addresses[n])
        child.placement[turn] += 2 * rise - 1 << DISTANCE_SHIFT
        child.header = header - (rise << shift)
        work.alive[unsigned(alive)] = number
        alive += (header >> shift & (1 << SLACK_BITS) - 1) >= rise
    return alive


@inlined
def _copy_words(target: Array, to: int, source: Array, start: int, count: int) -> None:
    copy_bytes(
        signed(target.ctypes.data) + 8 * to, signed(source.ctypes.data) + 8 * start, 8 * count
    )


@inlined
def _push(tables: Tables, work: Workspace, height: int, count: int) -> None:
    width = width_of(tables)
    for n in range(count):
        child, node = work.children[work.alive[n]], (height + n) * width
        step, depth = work.steps[child.step], depth_of(child.header)
        _copy_words(work.stack, node, work.parents, child.parent, width)
        for turn in range(len(tables.shape)):
            work.stack[unsigned(node + PLACEMENTS + child.slot[turn])] = child.placement[turn]
        move = signed(step.move) << 2 * depth if depth < RECORDED_MOVES else 0
        work.stack[unsigned(node + PATH)] |= move
        deeper = (child.header & (1 << STATE_SHIFT) - 1) + (1 << DEPTH_SHIFT)
        work.stack[unsigned(node + HEADER)] = deeper | signed(step.state) << STATE_SHIFT
