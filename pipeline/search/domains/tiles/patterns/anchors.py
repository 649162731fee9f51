"""A tree over a table's blocks, and some blocks all through it that are *anchors*.

Each block is one move from its parent, and a few from the first anchor above it. Of all such trees
this is the one whose bits are quickest to read. Which moves lead from block to block does not
depend on the order of the tiles, so one tree serves every table of as many tiles.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.tiles.patterns.index import LOW_CELLS, Index, index_of
from pipeline.search.domains.tiles.patterns.pattern import Pattern
from pipeline.search.domains.tiles.puzzle import NO_CELL, neighbours
from pipeline.search.intrinsics import count_ones, signed, trailing_zeros

_STEP = np.dtype(
    [
        ("parent", np.uint32),
        ("anchor", np.uint32),  # the number of the first at or above this block
        ("length", np.uint8),  # of the path to that
        # How the move to the parent reorders the tiles, for `placement.rotate`.
        ("first", np.uint8),
        ("passed", np.uint8),
        ("forwards", np.bool_),
    ]
)
_MOST_ANCHORED_ENTRIES = 1 << 22
_BITS_A_CACHE_LINE = 512
_STEP_COST, _CACHE_MISS_COST = 1, 8


class Tree(NamedTuple):
    steps: Array
    """For each block."""
    anchors: Array
    """Their blocks, with the root first and none before one that is above it."""


def tree_of(pattern: Pattern) -> Tree:
    return _tree(Pattern(pattern.rows, pattern.columns, 0, tuple(range(len(pattern.homes)))))


@cache
def _tree(like: Pattern) -> Tree:
    index = index_of(like)
    steps, costs = np.zeros(index.blocks, _STEP), np.full(index.blocks, 1 << 14, np.int16)
    costs[_most_central(like, index)] = 0
    _search(index, neighbours(like.rows, like.columns), costs, steps)
    downwards, spacing = np.argsort(costs, kind="stable"), index.entries / _MOST_ANCHORED_ENTRIES
    _place_anchors(steps, downwards, np.ones(index.blocks, np.int64), spacing)
    return Tree(steps, downwards[steps["length"][downwards] == 0])


def _most_central(like: Pattern, index: Index) -> int:
    """The block whose tiles are spread most evenly, and of those the one with the freest blank."""
    cells = 1 << np.arange(like.rows * like.columns).reshape(like.rows, like.columns)
    unevenness = -(np.bitwise_count(index.region) / cells.size)
    for lines in (cells.sum(axis=0), cells.sum(axis=1)):
        for count, so_far in enumerate(lines.cumsum(), 1):
            share = index.tiles * count / len(lines)
            unevenness += np.abs(np.bitwise_count(index.occupied & so_far) - share)
    return int(unevenness.argmin())


@kernel
def _search(index: Index, adjacent: Array, costs: Array, steps: Array) -> None:
    """Dijkstra's algorithm from the root. Costs are small, so it scans for each in turn."""
    cost = settled = 0
    while settled < len(costs):
        for block in range(len(costs)):
            if costs[block] != cost:
                continue
            settled, region = settled + 1, index.region[block]
            while region:
                target, region = trailing_zeros(region), region & region - 1
                for source in adjacent[target]:
                    if source != NO_CELL and index.occupied[block] >> source & 1:
                        _relax(index, costs, steps, block, source, target)
        cost += 1


@inlined
def _relax(index: Index, costs: Array, steps: Array, block: int, source: int, target: int) -> None:
    """Offer the block after a tile's move the step that undoes it."""
    low, high = 1 << min(source, target), 1 << max(source, target)
    cells = index.occupied[block] ^ (low | high)
    rank = (
        index.low_set_ranks[cells & (1 << LOW_CELLS) - 1] + index.high_set_ranks[cells >> LOW_CELLS]
    )
    child, passed = signed(index.block_of[rank, source]), count_ones(cells & high - 2 * low)
    # Another order is another row of the table.
    apart = _BITS_A_CACHE_LINE if passed else min(abs(child - block), _BITS_A_CACHE_LINE)
    cost = costs[block] + _STEP_COST + _CACHE_MISS_COST * apart // _BITS_A_CACHE_LINE
    if cost < costs[child]:
        step = steps[child]
        costs[child], step.parent = cost, block
        step.first, step.passed, step.forwards = (
            count_ones(cells & low - 1),
            passed,
            target < source,
        )


@kernel
def _place_anchors(steps: Array, downwards: Array, sizes: Array, spacing: float) -> None:
    """A block is an anchor if it would be the first for `spacing` blocks, itself included."""
    for block in downwards[:0:-1]:
        if sizes[block] < spacing:
            sizes[steps[block].parent] += sizes[block]
    anchors = 1
    for block in downwards[1:]:
        step = steps[block]
        if sizes[block] < spacing:
            step.anchor, step.length = steps[step.parent].anchor, steps[step.parent].length + 1
        else:
            step.anchor, anchors = anchors, anchors + 1
