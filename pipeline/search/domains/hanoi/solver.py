"""The labeller: A* over ranks, at about a byte for each state. With one table it walks downhill.

The states that differ only in their four smallest discs form a *block*, which is one node of the
generic hash table. Most moves stay within a block, and so within the cache. A state's byte there is
0 until it is reached, and then

    g modulo 32 (5 bits) | 1 + the pair of pegs that it was reached by (3 bits)

The estimate is consistent, so no state is reopened, the g of two paths to an open state differ by
at most 2, and the open states have three values of f. Each value has a stack of ranks.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from pipeline.search.algorithms.meter import Meter, generate, halt
from pipeline.search.algorithms.nodes import (
    COUNT,
    NO_NODE,
    NODE_BYTES,
    Nodes,
    reach,
    reserve_nodes,
    set_root,
)
from pipeline.search.algorithms.status import COST, MEMORY
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
from pipeline.search.compiled_batch import CompiledBatch, Rows, begin_row, end_row, has_rows
from pipeline.search.control import Limits, affordable_bytes
from pipeline.search.domains.hanoi.databases import DiscSums, LoadedSums, estimate_at
from pipeline.search.domains.hanoi.problem import GOAL_PEG, MOVES, PAIRS, change_between, rank_of
from pipeline.search.domains.hanoi.space import HanoiSpace
from pipeline.search.intrinsics import signed, trailing_zeros, unsigned
from pipeline.search.outcome import Batch, Solver

_BLOCK_BITS = 8
_BLOCK = 1 << _BLOCK_BITS
_PAIR_BITS, _PAIR_MASK, _G_MASK = 3, 7, 31
_STACKS = 3
_SHARE_FOR_BLOCKS = 0.6


class _Memory(NamedTuple):
    blocks: Nodes
    marks: Array
    """A row for each block, with the byte of each of its states."""
    stacks: Array
    heights: Array
    moves: Array
    """The number of the move from one code to another."""


class DiscSolver(Solver):
    def __init__(self, space: HanoiSpace, tables: LoadedSums) -> None:
        self._space, self._sums = space, tables.heuristic
        self._reserved: dict[int, _Memory] = {}

    def batch(self, states: Sequence[str], bounds: Sequence[float], limits: Limits) -> Batch:
        if (size := affordable_bytes(limits.max_bytes)) not in self._reserved:
            self._reserved.clear()
            self._reserved[size] = _reserve(size)
        fill = partial(_solve_rows, self._sums, self._reserved[size])
        longest_path = 2 * self._space.discs**2  # a whole tower of 30 takes 1,025 moves
        return CompiledBatch(self._space, fill, states, bounds, limits, longest_path)


def _reserve(size: int) -> _Memory:
    count = max(int(_SHARE_FOR_BLOCKS * size) // (_BLOCK + 8 + NODE_BYTES), 1)
    height = max(int((1 - _SHARE_FOR_BLOCKS) * size) // (8 * _STACKS), 1)
    moves = np.zeros((GOAL_PEG, GOAL_PEG), np.uint8)
    for move, (source, target) in enumerate(MOVES):
        moves[GOAL_PEG - source, GOAL_PEG - target] = move
    blocks, marks = reserve_nodes(np.zeros(1, np.int64), count), np.empty((count, _BLOCK), np.uint8)
    stacks = np.empty((_STACKS, height), np.int64)
    return _Memory(blocks, marks, stacks, np.zeros(_STACKS, np.int64), moves)


@kernel
def _solve_rows(sums: DiscSums, memory: _Memory, rows: Rows) -> None:
    discs = rows.states.shape[1]
    while has_rows(rows):
        row, meter = rows.done[0], begin_row(rows)
        start, path = rank_of(rows.states[row]), rows.paths[row]
        if rows.solvable[row] and _search(sums, memory, start, discs, len(path), meter):
            _write_path(memory, discs, path, meter)
        if not end_row(rows, meter):
            return


@inlined
def _search(
    sums: DiscSums, memory: _Memory, start: int, discs: int, longest_path: int, meter: Meter
) -> bool:
    memory.blocks.scratch[0] = start >> _BLOCK_BITS
    set_root(memory.blocks, memory.blocks.scratch)
    _clear(memory.marks[0])
    _clear(memory.heights)
    memory.marks[0, start % _BLOCK], f = _PAIR_MASK, estimate_at(sums, start)
    _push(memory, f, start, meter)
    while True:
        meter.bound = max(meter.bound, f)
        if meter.bound > meter.max_cost:
            return halt(meter, COST)
        if f > longest_path:
            return halt(meter, MEMORY)
        stack = f % _STACKS
        while memory.heights[stack]:
            memory.heights[stack] -= 1
            rank = memory.stacks[stack, memory.heights[stack]]
            if not rank:
                meter.bound = f
                return True
            if not _expand(sums, memory, rank, discs, f, meter):
                return False
        f += 1


@inlined
def _expand(sums: DiscSums, memory: _Memory, rank: int, discs: int, f: int, meter: Meter) -> bool:
    """Returns False if the search must halt."""
    g, block = f - estimate_at(sums, rank), _block_of(memory, rank, meter)
    mark = memory.marks[unsigned(block), unsigned(rank % _BLOCK)]
    if mark >> _PAIR_BITS != g & _G_MASK:  # it was stacked again with a lower g, and is closed
        return True
    meter.expanded += 1
    for pair in range(len(PAIRS)):
        change = change_between(rank, discs, PAIRS[pair][0], PAIRS[pair][1])
        if not change or pair + 1 == mark & _PAIR_MASK:
            continue
        child = rank ^ change
        own = block if change < _BLOCK else _block_of(memory, child, meter)
        if own == NO_NODE or not generate(meter):
            return False
        place = unsigned(own), unsigned(child % _BLOCK)
        old = signed(memory.marks[place])
        if not old or 1 <= (old >> _PAIR_BITS) - (g + 1) & _G_MASK <= 2:
            memory.marks[place] = (g + 1 & _G_MASK) << _PAIR_BITS | pair + 1
            if not _push(memory, g + 1 + estimate_at(sums, child), child, meter):
                return False
    return True


@inlined
def _block_of(memory: _Memory, rank: int, meter: Meter) -> int:
    """The node of the rank's block, added if it is new. NO_NODE if the search must halt."""
    blocks, known = memory.blocks, memory.blocks.sizes[COUNT]
    blocks.scratch[0] = rank >> _BLOCK_BITS
    block = reach(blocks, blocks.scratch, meter)
    if block == known:
        _clear(memory.marks[block])
    return block


@inlined
def _push(memory: _Memory, f: int, rank: int, meter: Meter) -> bool:
    stack = unsigned(f) % unsigned(_STACKS)
    if memory.heights[stack] == memory.stacks.shape[1]:
        return halt(meter, MEMORY)
    memory.stacks[stack, unsigned(memory.heights[stack])] = rank
    memory.heights[stack] += 1
    return True


@inlined
def _write_path(memory: _Memory, discs: int, path: Array, meter: Meter) -> None:
    rank = 0
    for step in range(int(meter.bound) - 1, -1, -1):
        mark = memory.marks[_block_of(memory, rank, meter), rank % _BLOCK]
        code, other = PAIRS[(mark & _PAIR_MASK) - 1]
        change = change_between(rank, discs, code, other)
        shift = trailing_zeros(change) & ~1
        path[step] = memory.moves[(rank ^ change) >> shift & 3, rank >> shift & 3]
        rank ^= change


@inlined
def _clear(values: Array) -> None:
    for place in range(len(values)):
        values[place] = 0
