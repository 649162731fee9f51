"""The outer loop of the tuned solver: iterations, limits, statistics and the path."""

import math
from typing import NamedTuple

from pipeline.search.arrays import Array, Boards
from pipeline.search.compiled import inlined, kernel
from pipeline.search.control import WINDING_DOWN
from pipeline.search.domains.tiles.solutions import (
    HARD,
    LIMIT,
    OPTIMAL,
    PENDING,
    Solutions,
    blank_of,
)
from pipeline.search.intrinsics import cpu_seconds, load_shared_byte, publish_writes
from pipeline.search.patterns.iteration import (
    HEADER,
    PATH,
    PLACEMENTS,
    RECORDED_MOVES,
    SHARES,
    SLACK_BITS,
    STATE_SHIFT,
    Workspace,
    depth_of,
    expand_batch,
    width_of,
)
from pipeline.search.patterns.lookup import Tables, locate
from pipeline.search.patterns.placement import distance_of

NO_LIMIT = 1 << 62

_EXHAUSTED = -1
_NODES_BETWEEN_POLLS = 1 << 14


class Budget(NamedTuple):
    nodes: int
    seconds: float
    cost: int
    stop_address: int
    hard_nodes: int = NO_LIMIT
    """After an iteration of this size the board is HARD, and the batch ends."""
    shares: tuple[int, int] = (0, SHARES)
    """The range of subtrees to search."""


@kernel
def solve_all(
    tables: Tables,
    work: Workspace,
    adjacent: Array,
    budget: Budget,
    boards: Boards,
    solutions: Solutions,
) -> None:
    for row, board in enumerate(boards):
        if solutions.status[row] == PENDING:
            status = _solve(tables, work, adjacent, budget, board, solutions, row)
            if status == PENDING:
                return
            publish_writes()
            solutions.status[row] = status
            if status == HARD or load_shared_byte(budget.stop_address + WINDING_DOWN):
                return


@inlined
def _solve(
    tables: Tables,
    work: Workspace,
    adjacent: Array,
    budget: Budget,
    board: Array,
    solutions: Solutions,
    row: int,
) -> int:
    """Raise the bound until an iteration reaches the goal.

    Nodes remember only their first moves. So a long path is completed by playing those moves and
    searching again with the exact bound, which revisits a sliver of the last iteration.
    """
    started = cpu_seconds()
    blank = blank_of(board)
    estimate = _set_root(tables, board, work.root)
    # Every move changes the parity of both the estimate and the cost, so bounds rise by 2.
    bound = estimate + max(0, solutions.bound[row] - estimate + 1) // 2 * 2
    nodes, deadline, shares, played = budget.nodes, started + budget.seconds, budget.shares, 0
    status = LIMIT
    while bound <= budget.cost:
        status, path, expanded, generated = _iterate(
            tables, work, blank, bound - played, shares, nodes, deadline, budget.stop_address
        )
        if played == 0:
            solutions.expanded[row] += expanded
            solutions.generated[row] += generated
            nodes -= generated
        if status == _EXHAUSTED:
            bound, status = bound + 2, LIMIT
            if generated >= budget.hard_nodes and bound <= budget.cost:
                status = HARD
                break
            continue
        if status != OPTIMAL:
            break
        for step in range(min(bound - played, RECORDED_MOVES)):
            move = path >> 2 * step & 3
            cell = adjacent[blank, move]
            board[blank], board[cell], blank = board[cell], 0, cell
            solutions.moves[row, played] = move
            played += 1
        if played == bound:
            break
        _set_root(tables, board, work.root)
        nodes, deadline, shares = NO_LIMIT, math.inf, (0, SHARES)
    solutions.bound[row] = bound
    solutions.seconds[row] += cpu_seconds() - started
    return status


@inlined
def _set_root(tables: Tables, board: Array, root: Array) -> int:
    """Fill in the placements of `board`. Returns its estimate."""
    parts = len(tables.shape[0])
    for slot in range(len(root)):
        root[slot] = locate(tables, slot // parts, slot, board)
    return max(_sum(tables, root, 0), _sum(tables, root, len(tables.views) - 1))


@inlined
def _sum(tables: Tables, root: Array, view: int) -> int:
    total = 0
    for slot in tables.shape[view]:
        total += distance_of(root[slot])
    return total


@inlined
def _iterate(
    tables: Tables,
    work: Workspace,
    blank: int,
    bound: int,
    shares: tuple[int, int],
    nodes: int,
    deadline: float,
    stop_address: int,
) -> tuple[int, int, int, int]:
    """Search for a path of exactly `bound` moves. Returns status, path, expanded and generated."""
    header = blank << STATE_SHIFT
    for view in range(len(tables.views)):
        header |= (bound - _sum(tables, work.root, view)) // 2 << SLACK_BITS * view
    work.stack[PATH], work.stack[HEADER] = 0, header
    for slot, placement in enumerate(work.root):
        work.stack[PLACEMENTS + slot] = placement

    height, expanded, generated = 1, 0, 0
    next_poll = min(nodes, _NODES_BETWEEN_POLLS)
    while height:
        # The deepest node is on top, and only the goal survives at the depth of the bound.
        top = (height - 1) * width_of(tables)
        if depth_of(work.stack[top + HEADER]) == bound:
            return OPTIMAL, work.stack[top + PATH], expanded, generated
        if load_shared_byte(stop_address):
            return PENDING, 0, expanded, generated
        if generated >= next_poll:
            if generated >= nodes or cpu_seconds() >= deadline:
                return LIMIT, 0, expanded, generated
            next_poll = min(nodes, generated + _NODES_BETWEEN_POLLS)
        height, parents, children = expand_batch(tables, work, height, shares)
        expanded += parents
        generated += children
    return _EXHAUSTED, 0, expanded, generated
