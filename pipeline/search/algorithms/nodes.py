"""The states that a graph search has reached, numbered in that order, and a hash table of them.

The table uses open addressing. The arrays are reserved at the size that the memory limit allows,
and pages are supplied only when touched. So nothing is ever moved, and a small search stays small.
"""

from typing import NamedTuple

import numpy as np

from pipeline.search.algorithms.meter import Meter, generate, halt, in_time
from pipeline.search.algorithms.status import MEMORY
from pipeline.search.arrays import Array
from pipeline.search.compiled import compiled_as, inlined
from pipeline.search.intrinsics import prefetch, signed
from pipeline.search.problem import ILLEGAL, Problem, copy, same

NO_NODE = -1
COUNT, MASK = range(2)
NODE_BYTES = 8 + 8 + 4 + 1 + 22
"""Beside its state, a node has g, h, parent, closed, and slots of a table 3/8 to 3/4 full."""

_FIRST_SLOTS = 1 << 11
_CACHED_SLOTS = 1 << 18
_LOOKAHEAD = 16
_MULTIPLIER = 0x5851F42D4C957F2D
_NODE_BITS = 31
_NODE_MASK = (1 << _NODE_BITS) - 1
_BETWEEN_POLLS = (1 << 13) - 1


class Nodes(NamedTuple):
    states: Array
    g: Array
    h: Array
    parent: Array
    closed: Array
    slots: Array
    """The hash table. A slot is 0, or a state's hash above its node's number plus 1."""
    sizes: Array
    """The COUNT of nodes, and the MASK of the slots in use."""
    scratch: Array
    """Room for one state."""


def reserve_nodes(like: Array, capacity: int) -> Nodes:
    return Nodes(
        states=np.empty((capacity, len(like)), like.dtype),
        g=np.empty(capacity),
        h=np.empty(capacity),
        parent=np.empty(capacity, np.int32),
        closed=np.empty(capacity, np.bool_),
        slots=np.empty(max(_FIRST_SLOTS, capacity * 8 // 3 + 8), np.int64),
        sizes=np.zeros(2, np.int64),
        scratch=np.empty_like(like),
    )


@inlined
def hash_of(state: Array) -> int:
    mixed = 0
    for place in range(len(state)):
        mixed = mixed * _MULTIPLIER + int(state[place])
    return mixed * _MULTIPLIER >> 32 & _NODE_MASK


@compiled_as(lambda slots, slot: lambda slots, slot: prefetch(signed(slots.ctypes.data) + 8 * slot))
def _prefetch(slots: Array, slot: int) -> None:
    """Prefetch a slot of the hash table. This does nothing when it is interpreted."""


@inlined
def prefetch_successors(problem: Problem, nodes: Nodes, state: Array) -> None:
    """Once the hash table has outgrown the cache, wait for all the successors' slots at once."""
    if nodes.sizes[MASK] < _CACHED_SLOTS:
        return
    for move in range(problem.degree(state)):
        if problem.cost(state, move) != ILLEGAL:
            token = problem.play(state, move)
            _prefetch(nodes.slots, hash_of(state) & nodes.sizes[MASK])
            problem.undo(state, token)


@inlined
def find(nodes: Nodes, state: Array, hashed: int) -> int:
    slot = hashed & nodes.sizes[MASK]
    while nodes.slots[slot]:
        stored = int(nodes.slots[slot])
        node = (stored & _NODE_MASK) - 1
        if stored >> _NODE_BITS == hashed and same(nodes.states[node], state):
            return node
        slot = slot + 1 & nodes.sizes[MASK]
    return NO_NODE


@inlined
def reach(nodes: Nodes, state: Array, meter: Meter) -> int:
    """The node of `state`, whose g is infinite if it is new. NO_NODE if the search must halt."""
    hashed = hash_of(state)
    node = find(nodes, state, hashed)
    if node != NO_NODE:
        return node
    node = int(nodes.sizes[COUNT])
    if node == len(nodes.g):
        halt(meter, MEMORY)
        return NO_NODE
    if 4 * node > 3 * nodes.sizes[MASK] and not _grow(nodes, meter):
        return NO_NODE
    copy(state, nodes.states[node])
    nodes.g[node], nodes.parent[node], nodes.closed[node] = np.inf, NO_NODE, False
    nodes.sizes[COUNT] += 1
    _enter(nodes, node, hashed)
    return node


@inlined
def successor(problem: Problem, nodes: Nodes, state: Array, move: int, meter: Meter) -> int:
    """Generate and `reach` the state after `move`. `state` is left as it was."""
    if not generate(meter):
        return NO_NODE
    token = problem.play(state, move)
    node = reach(nodes, state, meter)
    problem.undo(state, token)
    return node


@inlined
def set_root(nodes: Nodes, start: Array) -> None:
    """Forget every node, and make `start` node 0."""
    for slot in range(_FIRST_SLOTS):
        nodes.slots[slot] = 0
    copy(start, nodes.states[0])
    nodes.g[0], nodes.h[0], nodes.parent[0], nodes.closed[0] = 0.0, 0.0, NO_NODE, False
    nodes.sizes[COUNT], nodes.sizes[MASK] = 1, _FIRST_SLOTS - 1
    _enter(nodes, 0, hash_of(start))


@inlined
def _enter(nodes: Nodes, node: int, hashed: int) -> None:
    slot = hashed & nodes.sizes[MASK]
    while nodes.slots[slot]:
        slot = slot + 1 & nodes.sizes[MASK]
    nodes.slots[slot] = hashed << _NODE_BITS | node + 1


@inlined
def _grow(nodes: Nodes, meter: Meter) -> bool:
    """Double the hash table. A large one takes seconds, so this watches the clock."""
    nodes.sizes[MASK] = 2 * nodes.sizes[MASK] + 1
    for slot in range(nodes.sizes[MASK] + 1):
        nodes.slots[slot] = 0
        if slot & _BETWEEN_POLLS == _BETWEEN_POLLS and not in_time(meter):
            return False
    for node in range(nodes.sizes[COUNT]):
        ahead = min(node + _LOOKAHEAD, nodes.sizes[COUNT] - 1)
        _prefetch(nodes.slots, hash_of(nodes.states[ahead]) & nodes.sizes[MASK])
        _enter(nodes, node, hash_of(nodes.states[node]))
        if node & _BETWEEN_POLLS == _BETWEEN_POLLS and not in_time(meter):
            return False
    return True


@inlined
def write_path(problem: Problem, nodes: Nodes, end: int, path: Array) -> int:
    """Fill `path` with the moves from node 0 to `end`. Returns how many."""
    length, node = 0, end
    while node:
        length, node = length + 1, signed(nodes.parent[node])
    node = end
    for step in range(length - 1, -1, -1):
        parent = signed(nodes.parent[node])
        path[step], node = move_between(problem, nodes, parent, node), parent
    return length


@inlined
def move_between(problem: Problem, nodes: Nodes, source: int, target: int) -> int:
    """The cheapest move between two nodes. Finding it again spares each node storing it."""
    state, best, least = nodes.scratch, 0, ILLEGAL
    copy(nodes.states[source], state)
    for move in range(problem.degree(state)):
        cost = problem.cost(state, move)
        if cost < least:
            token = problem.play(state, move)
            if same(state, nodes.states[target]):
                best, least = move, cost
            problem.undo(state, token)
    return best
