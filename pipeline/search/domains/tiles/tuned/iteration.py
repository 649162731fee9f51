"""The inner loop of IDA*, batched so that many table reads are in flight at once.

Each round takes a batch of nodes and lists their moves. Then a *stage* for each lookup computes and
prefetches every child's entry, reads them all, and keeps the survivors without branching. Where the
lookups are perpendicular, a move is horizontal in one of them, and there its entry is close to the
parent's and usually cached. That lookup goes first, so a pruned child seldom touches memory.
"""

from typing import Any

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.domains.tiles.patterns.lookup import (
    Tables,
    block_address,
    block_at,
    locate,
    row_address,
)
from pipeline.search.domains.tiles.patterns.placement import DISTANCE_SHIFT, TABLE_SHIFT, jump
from pipeline.search.domains.tiles.tuned.nodes import (
    DEPTH_SHIFT,
    HEADER,
    OVERDRAWN,
    PARENT_SHIFT,
    PATH,
    PLACEMENTS,
    RECORDED_MOVES,
    SLACK_SHIFT,
    STATE_SHIFT,
    copy_words,
    depth_of,
    lookup_sum,
    move_of,
    parent_of,
    slack_shift,
    state_of,
    width_of,
)
from pipeline.search.domains.tiles.tuned.workspace import CHILD_WORDS, Workspace
from pipeline.search.intrinsics import load_byte, prefetch, signed, unsigned

_HEADER, _PLACEMENT, _ADDRESS = 0, 1, 3
"""Among a child's words. The second stage's placement follows the first's."""


@inlined
def locate_root(tables: Tables, work: Workspace, board: Array, known: Array) -> int:
    """Fill in the placements of `board`, and return its estimate. See `locate` for `known`."""
    parts = len(tables.lookups[0])
    for table in range(len(work.root)):
        placement = locate(tables, table // parts, table, board, known)
        work.root[table] = placement | table << TABLE_SHIFT
    last = len(tables.lookups) - 1
    return max(lookup_sum(tables, work.root, 0), lookup_sum(tables, work.root, last))


@inlined
def push_root(tables: Tables, work: Workspace, blank: int, bound: int) -> None:
    header = blank << STATE_SHIFT
    for lookup in range(len(tables.lookups)):
        header |= (bound - lookup_sum(tables, work.root, lookup)) // 2 << slack_shift(lookup)
    work.stack[PATH], work.stack[HEADER] = 0, header
    copy_words(work.stack, PLACEMENTS, work.root, 0, len(work.root))


@inlined
def expand_batch(
    tables: Tables, work: Workspace, parents: Array, count: int, onto: Array
) -> tuple[int, int]:
    """Write the parents' children at the start of `onto`. Returns how many are made and kept."""
    generated = _list_children(tables, work, parents, count)
    _prefetch_blocks(tables, work, parents, 0, generated)
    if tables.perpendicular:  # two calls, so that the loop is compiled for each
        _prefetch_entries(tables, work, 0, generated, False)
    else:
        _prefetch_entries(tables, work, 0, generated, True)
    alive = _prune(tables, work, 0, generated)
    if len(tables.lookups) == 2:
        work.second_reads[0] += alive
        _prefetch_blocks(tables, work, parents, 1, alive)
        _prefetch_entries(tables, work, 1, alive, True)
        alive = _prune(tables, work, 1, alive)
    _write(tables, work, parents, alive, onto)
    return generated, alive


@inlined
def _list_children(tables: Tables, work: Workspace, parents: Array, count: int) -> int:
    listed = 0
    for parent in range(count):
        header = parents[unsigned(parent * width_of(tables) + HEADER)]
        state = state_of(header)
        inherited = (header & -1 << SLACK_SHIFT) + (1 << DEPTH_SHIFT) | parent << PARENT_SHIFT
        # Writing all four and counting only the allowed ones avoids a branch.
        for n in range(4):
            work.children[_word(listed + n, _HEADER)] = (
                inherited | work.steps[unsigned(4 * state + n)]
            )
        listed += work.degree[unsigned(state)]
    return listed


@inlined
def _prefetch_blocks(
    tables: Tables, work: Workspace, parents: Array, stage: int, count: int
) -> None:
    """Move each child's tile in the stage's lookup, and prefetch the number of its block."""
    for n in range(count):
        header = work.children[_word(n, _HEADER)]
        mapped = _mapped_move(work, header, stage)
        first = parent_of(header) * width_of(tables) + mapped.first_word
        placement = parents[unsigned(first)]
        for part in range(1, len(tables.lookups[0])):
            other = parents[unsigned(first + part)]
            placement = other if other & mapped.source else placement
        placement += mapped.change
        block = block_address(tables, placement >> TABLE_SHIFT, placement, mapped.blank)
        work.children[_word(n, _PLACEMENT + stage)], work.children[_word(n, _ADDRESS)] = (
            placement,
            block,
        )
        prefetch(block)


@inlined
def _prefetch_entries(
    tables: Tables, work: Workspace, stage: int, count: int, may_be_vertical: bool
) -> None:
    """Prefetch each child's entry. Reordering its tiles here fills the time between misses."""
    for n in range(count):
        placement = work.children[_word(n, _PLACEMENT + stage)]
        if may_be_vertical:
            mapped = _mapped_move(work, work.children[_word(n, _HEADER)], stage)
            placement = jump(
                placement, mapped.before, mapped.between, mapped.source < mapped.between
            )
            work.children[_word(n, _PLACEMENT + stage)] = placement
        address = row_address(tables, placement >> TABLE_SHIFT, placement)
        address += block_at(work.children[_word(n, _ADDRESS)])
        work.children[_word(n, _ADDRESS)] = address
        prefetch(address >> 3)


@inlined
def _prune(tables: Tables, work: Workspace, stage: int, count: int) -> int:
    """Read the entries, and keep the children that are within the bound. Returns how many."""
    children, alive = work.children, 0
    for n in range(count):
        address, placement = children[_word(n, _ADDRESS)], children[_word(n, _PLACEMENT + stage)]
        # The placement's distance has risen already, and an entry is bit 1 of the true one.
        rise = ~(load_byte(address >> 3) >> (address & 7) ^ placement >> DISTANCE_SHIFT + 1) & 1
        is_second = placement >= len(tables.lookups[0]) << TABLE_SHIFT
        header = children[_word(n, _HEADER)] - (rise << slack_shift(is_second))
        if stage:
            children[_word(alive, _PLACEMENT)] = children[_word(n, _PLACEMENT)]
        children[_word(alive, _HEADER)] = header
        children[_word(alive, _PLACEMENT + stage)] = placement + (rise - 1 << DISTANCE_SHIFT + 1)
        alive += not header & OVERDRAWN
    return alive


@inlined
def _write(tables: Tables, work: Workspace, parents: Array, count: int, onto: Array) -> None:
    width = width_of(tables)
    for n in range(count):
        header = work.children[_word(n, _HEADER)]
        parent, node = parent_of(header) * width, n * width
        prefetch(signed(work.steps.ctypes.data) + 16 * state_of(header))
        earlier = depth_of(header) - 1
        move = (header & 3) * (earlier < RECORDED_MOVES) << (2 * earlier & 63)
        onto[unsigned(node + PATH)] = parents[unsigned(parent + PATH)] | move
        onto[unsigned(node + HEADER)] = header
        copy_words(onto, node + PLACEMENTS, parents, parent + PLACEMENTS, width - PLACEMENTS)
        for stage in range(len(tables.lookups)):
            placement = work.children[_word(n, _PLACEMENT + stage)]
            onto[unsigned(node + PLACEMENTS + (placement >> TABLE_SHIFT))] = placement


@inlined
def _word(child: int, word: int) -> int:
    return unsigned(child * CHILD_WORDS + word)


@inlined
def _mapped_move(work: Workspace, header: int, stage: int) -> Any:
    return work.mapped_moves[unsigned(2 * move_of(header) + stage)]
