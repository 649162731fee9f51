"""The inner loop of IDA*, batched so that many table reads are in flight at once.

Each round pops a batch of nodes and lists their moves. Then, for each lens in turn, it computes
and prefetches every child's entry, reads them all, and keeps the survivors without branching.
Where the lenses are crossed, a move is horizontal through one of them, and there its entry is close
to the parent's and usually cached. That lens goes first, so a pruned child seldom touches memory.
"""

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tiles.patterns.lookup import (
    Tables,
    block_address,
    block_at,
    locate,
    rises,
    row_address,
)
from pipeline.search.domains.tiles.patterns.placement import (
    DISTANCE_SHIFT,
    SLOT_SHIFT,
    distance_of,
    jump,
)
from pipeline.search.domains.tiles.tuned.workspace import (
    DEPTH_SHIFT,
    HEADER,
    PARENT_SHIFT,
    PATH,
    PLACEMENTS,
    RECORDED_MOVES,
    SLACK_BITS,
    STATE_SHIFT,
    TURN_BITS,
    TURNS_SHIFT,
    Workspace,
    copy_words,
    depth_of,
    parent_of,
    sight_of,
    state_of,
    total,
    width_of,
)
from pipeline.search.intrinsics import prefetch, signed, unsigned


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
    _aim(tables, work, 0, generated)
    if tables.crossed:  # two calls, so that the loop is compiled for each
        _fetch(tables, work, 0, generated, False)
    else:
        _fetch(tables, work, 0, generated, True)
    alive = _sift(work, 0, generated)
    if len(tables.shape) == 2:
        work.second_reads[0] += alive
        _aim(tables, work, 1, alive)
        _fetch(tables, work, 1, alive, True)
        alive = _sift(work, 1, alive)
    _push(tables, work, first, alive)
    return generated, alive


@inlined
def _list_children(tables: Tables, work: Workspace, first: int, count: int) -> int:
    width, listed = width_of(tables), 0
    copy_words(work.parents, 0, work.stack, first * width, count * width)
    for parent in range(count):
        state = work.parents[unsigned(parent * width + HEADER)] >> STATE_SHIFT
        # Writing all four and counting only the allowed ones avoids a branch.
        for n in range(4):
            step = work.steps[unsigned(4 * state + n)]
            work.children[unsigned(listed + n)] = step | parent << PARENT_SHIFT
        listed += work.degree[unsigned(state)]
    return listed


@inlined
def _aim(tables: Tables, work: Workspace, turn: int, count: int) -> None:
    """Move each child's tile in the turn's lens, and start to fetch the number of its block."""
    for n in range(count):
        child = work.children[n]
        parent, sight = parent_of(tables, child), sight_of(work, child, turn)
        placement = work.parents[unsigned(parent + sight.first_word)]
        for part in range(1, len(tables.shape[0])):
            other = work.parents[unsigned(parent + sight.first_word + part)]
            placement = other if other & sight.source else placement
        work.placements[turn, n] = placement = placement ^ sight.both
        work.slacks[n] = work.parents[unsigned(parent + HEADER)] & sight.slack_field
        block = block_address(tables, placement >> SLOT_SHIFT, placement, sight.blank)
        work.blocks[n] = block
        prefetch(block)


@inlined
def _fetch(tables: Tables, work: Workspace, turn: int, count: int, may_be_vertical: bool) -> None:
    """Start to fetch each child's entry. Reordering here keeps the core busy between the misses."""
    for n in range(count):
        placement = work.placements[turn, n]
        if may_be_vertical:
            sight = sight_of(work, work.children[n], turn)
            forwards = sight.source < sight.between
            placement = jump(placement, sight.before, sight.between, forwards)
            work.placements[turn, n] = placement
        row = row_address(tables, placement >> SLOT_SHIFT, placement)
        work.addresses[n] = address = row + block_at(work.blocks[n])
        prefetch(address >> 3)


@inlined
def _sift(work: Workspace, turn: int, count: int) -> int:
    """Read the entries, and keep the children that are within the bound. Returns how many."""
    alive = 0
    for n in range(count):
        rise = rises(distance_of(work.placements[turn, n]), work.addresses[n])
        verdict = 2 * n + rise << TURNS_SHIFT + TURN_BITS * turn
        work.children[unsigned(alive)] = work.children[n] | verdict
        alive += work.slacks[n] >= rise
    return alive


@inlined
def _push(tables: Tables, work: Workspace, height: int, count: int) -> None:
    width = width_of(tables)
    for n in range(count):
        child, node = work.children[n], (height + n) * width
        state, parent = state_of(child), parent_of(tables, child)
        prefetch(signed(work.steps.ctypes.data) + 4 * state * work.steps.itemsize)
        header = work.parents[unsigned(parent + HEADER)] & (1 << STATE_SHIFT) - 1
        depth = depth_of(header)
        copy_words(work.stack, node, work.parents, parent, width)
        for turn in range(len(tables.shape)):
            verdict = child >> TURNS_SHIFT + TURN_BITS * turn & (1 << TURN_BITS) - 1
            placement, rise = work.placements[turn, verdict >> 1], verdict & 1
            word = node + PLACEMENTS + (placement >> SLOT_SHIFT)
            work.stack[unsigned(word)] = placement + (2 * rise - 1 << DISTANCE_SHIFT)
            header -= rise * sight_of(work, child, turn).slack
        move = (child & 3) * (depth < RECORDED_MOVES) << (2 * depth & 63)
        work.stack[unsigned(node + PATH)] = work.parents[unsigned(parent + PATH)] | move
        work.stack[unsigned(node + HEADER)] = header + (1 << DEPTH_SHIFT) | state << STATE_SHIFT
