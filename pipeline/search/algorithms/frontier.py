"""A binary heap of open nodes, by priority and then by the tie rule.

A node whose g falls is pushed again, and its older item is dropped when it comes to the top.
"""

from typing import NamedTuple

import numpy as np

from pipeline.search.algorithms.meter import Meter, halt
from pipeline.search.algorithms.nodes import NO_NODE, Nodes
from pipeline.search.algorithms.status import MEMORY
from pipeline.search.arrays import Array
from pipeline.search.compiled import inlined
from pipeline.search.intrinsics import unsigned

HeapItem = tuple[float, float, float]
"""An item of the heap: a priority, a g and the number of a node."""
ITEM_BYTES = 24


class Frontier(NamedTuple):
    items: Array
    size: Array
    states: Array
    low_g: bool
    """Ties go to the lower g, then the smaller state; or to the higher g, then the newer node."""


def reserve_frontier(nodes: Nodes, low_g: bool) -> Frontier:
    return Frontier(np.empty((len(nodes.g), 3)), np.zeros(1, np.int64), nodes.states, low_g)


@inlined
def push(frontier: Frontier, priority: float, g: float, node: int, meter: Meter) -> bool:
    place, item = int(frontier.size[0]), (priority, g, float(node))
    if place == len(frontier.items):
        return halt(meter, MEMORY)
    frontier.size[0] += 1
    while place and precedes(frontier, item, _read(frontier, place - 1 >> 1)):
        _write(frontier, place, _read(frontier, place - 1 >> 1))
        place = place - 1 >> 1
    _write(frontier, place, item)
    return True


@inlined
def best(frontier: Frontier, nodes: Nodes) -> int:
    """The open node that comes first, or NO_NODE."""
    while frontier.size[0]:
        _, g, node = _read(frontier, 0)
        if g == nodes.g[int(node)]:
            return int(node)
        pop(frontier)
    return NO_NODE


@inlined
def pop(frontier: Frontier) -> None:
    frontier.size[0] -= 1
    size = int(frontier.size[0])
    place, item = 0, _read(frontier, size)
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if precedes(frontier, _read(frontier, child + 1), _read(frontier, child)):
            child += 1
        if not precedes(frontier, _read(frontier, child), item):
            break
        _write(frontier, place, _read(frontier, child))
        place = child
    _write(frontier, place, item)


@inlined
def precedes(frontier: Frontier, first: HeapItem, second: HeapItem) -> bool:
    if first[0] != second[0]:
        return first[0] < second[0]
    if first[1] != second[1]:
        return (first[1] < second[1]) == frontier.low_g
    if frontier.low_g:
        one, other = frontier.states[int(first[2])], frontier.states[int(second[2])]
        for place in range(len(one)):
            if one[place] != other[place]:
                return bool(one[place] < other[place])
    return first[2] > second[2]


@inlined
def _read(frontier: Frontier, place: int) -> HeapItem:
    items, row = frontier.items, unsigned(place)
    return items[row, 0], items[row, 1], items[row, 2]


@inlined
def _write(frontier: Frontier, place: int, item: HeapItem) -> None:
    items, row = frontier.items, unsigned(place)
    items[row, 0], items[row, 1], items[row, 2] = item
