"""Whole distances, from tables that keep one bit of each.

An entry's bit tells whether it is nearer to the goal than a neighbour, or further. So one distance
gives every distance along a path. Those of the `anchors` are worked out once, and any other entry
is a few moves from one of them. Unlike on a walk down to the goal, the address of every bit on the
way is known before the first is read, so all of them are fetched at once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined, kernel
from pipeline.search.domains.tiles.patterns.anchors import tree_of
from pipeline.search.domains.tiles.patterns.index import TILE_BITS, index_of
from pipeline.search.domains.tiles.patterns.lookup import (
    Tables,
    block_address,
    block_at,
    rises,
    row_address,
    walk_downhill,
)
from pipeline.search.domains.tiles.patterns.pattern import MOST_TILES, Pattern
from pipeline.search.domains.tiles.patterns.placement import (
    DISTANCE_SHIFT,
    ORDER_SHIFT,
    SORTED_ORDER,
    TABLE_SHIFT,
    order_rank,
    place_of,
    rotate,
    with_tile,
)
from pipeline.search.domains.tiles.patterns.planes import ranked_orders
from pipeline.search.intrinsics import prefetch_near, signed, unsigned

_SLOTS = 48
"""The most paths in flight. One board may have as many."""
_BOARDS_AHEAD = 4
_PART = np.dtype(
    [
        ("first_step", np.int64),  # where its blocks begin in `Values.steps`
        ("first_distance", np.int64),  # where its anchors begin in `Values.distances`
        ("orders", np.int64),
        ("size", np.int64),
        ("tiles", np.uint8, MOST_TILES),  # of the board, in the order of their homes
    ]
)


class Values(NamedTuple):
    tables: Tables
    parts: Array
    """For each table of each lookup."""
    steps: Array
    distances: Array
    """For each order of each anchor."""
    longest_path: int

    def paths(self) -> "Paths":
        return Paths(
            addresses=np.empty((_SLOTS, self.longest_path), np.int64),
            lengths=np.empty(_SLOTS, np.int64),
            starts=np.empty(_SLOTS, np.int64),
            ends=np.empty(_SLOTS, np.int64),
            cells=np.empty(len(self.tables.neighbours), np.uint8),
        )


class Paths(NamedTuple):
    """Scratch, with a *slot* for each path that has been fetched and not yet read."""

    addresses: Array
    """Of the bits on the way, without the anchor's."""
    lengths: Array
    starts: Array
    """Placements."""
    ends: Array
    """Places in `Values.distances`."""
    cells: Array
    """For each tile of one board."""


def values_of(tables: Tables, patterns: Sequence[Pattern]) -> Values:
    """`patterns` is the partition that every lookup reads."""
    each = [(pattern, index_of(pattern), tree_of(pattern)) for pattern in patterns]
    parts, blocks, entries = np.zeros((len(tables.lookups), len(patterns)), _PART), 0, 0
    for own, (pattern, index, tree) in zip(parts.T, each, strict=True):
        own["first_step"], own["first_distance"] = blocks, entries
        own["orders"], own["size"] = index.orders, index.tiles
        own["tiles"][:, : index.tiles] = np.argsort(tables.homes)[:, pattern.homes]
        blocks, entries = blocks + index.blocks, entries + len(tree.anchors) * index.orders
    steps = np.concatenate([tree.steps for _, _, tree in each])
    distances = np.empty(entries, np.uint8)
    values = Values(tables, parts.ravel(), steps, distances, int(steps["length"].max()))
    for table, (_, index, tree) in enumerate(each):
        places, root = np.arange(index.tiles), tree.anchors[0]
        shifts = ORDER_SHIFT + TILE_BITS * places
        orders = SORTED_ORDER + (ranked_orders(index.tiles) - places) @ (1 << shifts)
        blank = int(index.region[root]).bit_length() - 1
        _measure(values, values.paths(), table, tree.anchors, orders | index.occupied[root], blank)
    return values


@kernel
def look_up_all(values: Values, paths: Paths, boards: States, distances: Array) -> None:
    """`distances` has a row for each of the first few tables, and a column for each board."""
    tables = len(distances)
    ahead = min(_BOARDS_AHEAD, _SLOTS // tables)
    for row in range(len(boards) + ahead):
        slot = row % ahead * tables
        if row >= ahead:
            for table in range(tables):
                distances[table, row - ahead] = _read(values, paths, unsigned(slot + table))
        if row < len(boards):
            _fetch_board(values, paths, slot, boards[row], tables)


@inlined
def look_up(values: Values, paths: Paths, board: Array, placements: Array) -> None:
    """Fill in the board's placement in each table, with its distance and the table's number."""
    _fetch_board(values, paths, 0, board, len(placements))
    for table in range(len(placements)):
        distance = _read(values, paths, unsigned(table))
        placements[table] = paths.starts[table] | distance << DISTANCE_SHIFT | table << TABLE_SHIFT


@inlined
def _fetch_board(values: Values, paths: Paths, slot: int, board: Array, tables: int) -> None:
    for cell in range(len(paths.cells)):
        paths.cells[board[cell]] = cell
    for table in range(tables):
        part, occupied, order = values.parts[table], 0, SORTED_ORDER
        symmetry = values.tables.symmetries[unsigned(table // len(values.tables.lookups[0]))]
        for member in range(part.size):
            occupied |= 1 << symmetry[paths.cells[part.tiles[member]]]
        for member in range(part.size):
            place = place_of(occupied, symmetry[paths.cells[part.tiles[member]]])
            order = with_tile(order, place, member)
        paths.starts[unsigned(slot + table)] = order | occupied
        block = block_at(block_address(values.tables, table, occupied, symmetry[paths.cells[0]]))
        _fetch_path(values, paths, unsigned(slot + table), table, order, block)


@inlined
def _fetch_path(
    values: Values, paths: Paths, slot: int, table: int, order: int, block: int
) -> None:
    part = values.parts[unsigned(table)]
    start = values.steps[unsigned(part.first_step + block)]
    for taken in range(signed(start.length)):
        paths.addresses[slot, taken] = address = row_address(values.tables, table, order) + block
        prefetch_near(address >> 3)
        order, block = _to_parent(values, table, order, block)
    rank = order_rank(values.tables.half_order_ranks, order)
    end = part.first_distance + signed(start.anchor) * part.orders + rank
    paths.lengths[slot], paths.ends[slot] = start.length, end
    prefetch_near(signed(values.distances.ctypes.data) + end)


@inlined
def _to_parent(values: Values, table: int, order: int, block: int) -> tuple[int, int]:
    step = values.steps[unsigned(values.parts[unsigned(table)].first_step + block)]
    return rotate(order, signed(step.first), signed(step.passed), step.forwards), signed(
        step.parent
    )


@inlined
def _read(values: Values, paths: Paths, slot: int) -> int:
    distance = signed(values.distances[unsigned(paths.ends[slot])])
    for step in range(paths.lengths[slot] - 1, -1, -1):
        distance += 2 * rises(distance, paths.addresses[slot, unsigned(step)]) - 1
    return distance


@kernel
def _measure(
    values: Values, paths: Paths, table: int, anchors: Array, at_root: Array, blank: int
) -> None:
    """Find the root's distances by walks to the goal, and each other anchor's from its parent's.

    `at_root` has a placement for each order. Where no solvable board has half of them, those get
    numbers that mean nothing.
    """
    found = values.distances[values.parts[table].first_distance :]
    for rank, placement in enumerate(at_root):
        found[rank] = walk_downhill(values.tables, table, placement, blank)
    for anchor in range(1, len(anchors)):
        block = anchors[anchor]
        for first in range(0, len(at_root), _SLOTS):
            orders = at_root[first : first + _SLOTS]
            for slot, order in enumerate(orders):
                prefetch_near(row_address(values.tables, table, order) + block >> 3)
                moved, parent = _to_parent(values, table, order, block)
                _fetch_path(values, paths, unsigned(slot), table, moved, parent)
            for slot, order in enumerate(orders):
                distance = _read(values, paths, unsigned(slot))
                rise = rises(distance, row_address(values.tables, table, order) + block)
                found[anchor * len(at_root) + first + slot] = distance + 2 * rise - 1
