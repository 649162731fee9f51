"""The inner loop of IDA*, batched so that many table reads are in flight at once.

Each round pops a batch of nodes and lists their moves. Then a stage for each lookup computes and
prefetches every child's entry, reads them all, and keeps the survivors without branching. Where the
lookups are perpendicular, a move is horizontal in one of them, and there its entry is close to the
parent's and usually cached. That lookup goes first, so a pruned child seldom touches memory.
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
    TABLE_SHIFT,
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
    STAGE_BITS,
    STAGES_SHIFT,
    STATE_SHIFT,
    Workspace,
    copy_words,
    depth_of,
    lookup_sum,
    mapped_move,
    parent_of,
    state_of,
    width_of,
)
from pipeline.search.intrinsics import prefetch, signed, unsigned


@inlined
def locate_root(tables: Tables, work: Workspace, board: Array) -> int:
    """Fill in the placements of `board`. Returns its estimate."""
    parts = len(tables.lookups[0])
    for table in range(len(work.root)):
        work.root[table] = locate(tables, table // parts, table, board) | table << TABLE_SHIFT
    last = len(tables.lookups) - 1
    return max(lookup_sum(tables, work.root, 0), lookup_sum(tables, work.root, last))


@inlined
def push_root(tables: Tables, work: Workspace, blank: int, bound: int) -> None:
    header = blank << STATE_SHIFT
    for lookup in range(len(tables.lookups)):
        header |= (bound - lookup_sum(tables, work.root, lookup)) // 2 << SLACK_BITS * lookup
    work.stack[PATH], work.stack[HEADER] = 0, header
    for table, placement in enumerate(work.root):
        work.stack[PLACEMENTS + table] = placement


@inlined
def expand_batch(tables: Tables, work: Workspace, first: int, count: int) -> tuple[int, int]:
    """Replace the stack's top nodes by their children. Returns how many were made and are kept."""
    generated = _list_children(tables, work, first, count)
    _prefetch_blocks(tables, work, 0, generated)
    if tables.perpendicular:  # two calls, so that the loop is compiled for each
        _prefetch_entries(tables, work, 0, generated, False)
    else:
        _prefetch_entries(tables, work, 0, generated, True)
    alive = _prune(work, 0, generated)
    if len(tables.lookups) == 2:
        work.second_reads[0] += alive
        _prefetch_blocks(tables, work, 1, alive)
        _prefetch_entries(tables, work, 1, alive, True)
        alive = _prune(work, 1, alive)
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
def _prefetch_blocks(tables: Tables, work: Workspace, stage: int, count: int) -> None:
    """Move each child's tile in the stage's lookup, and prefetch the number of its block."""
    for n in range(count):
        child = work.children[n]
        parent, mapped = parent_of(tables, child), mapped_move(work, child, stage)
        placement = work.parents[unsigned(parent + mapped.first_word)]
        for part in range(1, len(tables.lookups[0])):
            other = work.parents[unsigned(parent + mapped.first_word + part)]
            placement = other if other & mapped.source else placement
        work.placements[stage, n] = placement = placement ^ mapped.both
        work.slacks[n] = work.parents[unsigned(parent + HEADER)] & mapped.slack_field
        block = block_address(tables, placement >> TABLE_SHIFT, placement, mapped.blank)
        work.blocks[n] = block
        prefetch(block)


@inlined
def _prefetch_entries(
    tables: Tables, work: Workspace, stage: int, count: int, may_be_vertical: bool
) -> None:
    """Prefetch each child's entry. Reordering its tiles here fills the time between misses."""
    for n in range(count):
        placement = work.placements[stage, n]
        if may_be_vertical:
            mapped = mapped_move(work, work.children[n], stage)
            forwards = mapped.source < mapped.between
            placement = jump(placement, mapped.before, mapped.between, forwards)
            work.placements[stage, n] = placement
        row = row_address(tables, placement >> TABLE_SHIFT, placement)
        work.addresses[n] = address = row + block_at(work.blocks[n])
        prefetch(address >> 3)


@inlined
def _prune(work: Workspace, stage: int, count: int) -> int:
    """Read the entries, and keep the children that are within the bound. Returns how many."""
    alive = 0
    for n in range(count):
        rise = rises(distance_of(work.placements[stage, n]), work.addresses[n])
        verdict = 2 * n + rise << STAGES_SHIFT + STAGE_BITS * stage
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
        for stage in range(len(tables.lookups)):
            verdict = child >> STAGES_SHIFT + STAGE_BITS * stage & (1 << STAGE_BITS) - 1
            placement, rise = work.placements[stage, verdict >> 1], verdict & 1
            word = node + PLACEMENTS + (placement >> TABLE_SHIFT)
            work.stack[unsigned(word)] = placement + (2 * rise - 1 << DISTANCE_SHIFT)
            header -= rise * mapped_move(work, child, stage).slack
        move = (child & 3) * (depth < RECORDED_MOVES) << (2 * depth & 63)
        work.stack[unsigned(node + PATH)] = work.parents[unsigned(parent + PATH)] | move
        work.stack[unsigned(node + HEADER)] = header + (1 << DEPTH_SHIFT) | state << STATE_SHIFT
