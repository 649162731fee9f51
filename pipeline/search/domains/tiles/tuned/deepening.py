"""The outer loop of the tuned solver: iterations, limits, statistics and the path.

Most of plain IDA*'s work is in its last iteration, which is usually spared here. Few nodes lie deep
in an iteration, and an estimate is seldom exact far from the goal. So the nodes that reach a
certain depth get an *extension*: below them the bound is two moves higher. That costs little, and
tends to find a path two moves over the bound, which is optimal once the iteration has ended
without a shorter one.
"""

import math
from typing import NamedTuple

from pipeline.search.arrays import Array, States
from pipeline.search.compiled import inlined, kernel
from pipeline.search.control import WINDING_DOWN
from pipeline.search.domains.tiles.patterns.lookup import Tables
from pipeline.search.domains.tiles.solutions import (
    LIMIT,
    OPTIMAL,
    PENDING,
    Solutions,
    blank_of,
)
from pipeline.search.domains.tiles.tuned.iteration import expand_batch, locate_root, push_root
from pipeline.search.domains.tiles.tuned.nodes import (
    BATCH,
    HEADER,
    ONE_SLACK,
    PATH,
    PLACEMENTS,
    RECORDED_MOVES,
    copy_words,
    depth_of,
    lookup_sum,
    width_of,
)
from pipeline.search.domains.tiles.tuned.workspace import Workspace
from pipeline.search.intrinsics import cpu_seconds, load_shared_byte, publish_writes
from pipeline.search.outcome import SHARES

NO_LIMIT = 1 << 62
NO_EXTENSION = 2.0

_TREE_GROWTH, _SHARE_OF_BOUND, _MARGIN = 1.1, 0.1, 7.0
"""Fitted to uniform 15-puzzles. They also suit the rectangles."""
_MIXER = 0x2545F4914F6CDD1D

_EXHAUSTED, _TWO_OVER = -1, -2
"""How an iteration ends without a path: with none at all, or with one of two moves more."""
_NODES_BETWEEN_POLLS = 1 << 14


class Budget(NamedTuple):
    nodes: int
    seconds: float
    cost: int
    stop_address: int
    pause_nodes: int = NO_LIMIT
    """After an iteration of this many nodes the search returns, and leaves its board pending."""
    patience: int = NO_LIMIT
    """It does so too in the middle of a board's first iteration, after this many."""


class Scope(NamedTuple):
    """The part of the tree that an iteration covers, where that differs from plain IDA*."""

    extend_at: float = NO_EXTENSION
    """The depth of the first iteration's extension, as a fraction of the bound."""
    shares: tuple[int, int] = (0, SHARES)
    """The subtrees at `shared_depth` are hashed into shares. Only this range is searched."""
    shared_depth: int = -1


@kernel
def solve_all(
    tables: Tables,
    work: Workspace,
    budget: Budget,
    scope: Scope,
    boards: States,
    known: Array,
    solutions: Solutions,
) -> int:
    """Solve the pending boards in order. Returns how many rows are finished.

    `known` has a row for each board, as `locate` takes it.
    """
    for row, board in enumerate(boards):
        if solutions.status[row] == PENDING:
            status = _solve(tables, work, budget, scope, board, known[row], solutions, row)
            if status == PENDING:
                return row
            publish_writes()
            solutions.status[row] = status
            if load_shared_byte(budget.stop_address + WINDING_DOWN):
                return row + 1
    return len(boards)


@inlined
def _solve(
    tables: Tables,
    work: Workspace,
    budget: Budget,
    scope: Scope,
    board: Array,
    known: Array,
    solutions: Solutions,
    row: int,
) -> int:
    """Raise the bound until an iteration reaches the goal.

    Nodes remember only their first moves. So a long path is completed by playing those moves and
    searching again with the exact bound, which revisits a sliver of the last iteration.
    """
    started = cpu_seconds()
    blank, estimate = blank_of(board), locate_root(tables, work, board, known)
    # Every move changes the parity of both the estimate and the cost, so bounds rise by 2.
    bound = estimate + max(0, solutions.bound[row] - estimate + 1) // 2 * 2
    nodes, deadline, played = budget.nodes, started + budget.seconds, 0
    status, generated = LIMIT, -1
    while played or bound <= budget.cost:
        if not played and generated >= budget.pause_nodes:
            status = PENDING
            break
        push_root(tables, work, blank, bound - played)
        if bound + 2 > budget.cost:
            scope = Scope(NO_EXTENSION, scope.shares, scope.shared_depth)
        allowed = min(nodes, budget.patience) if generated < 0 else nodes
        status, path, expanded, generated, mean_depth = _iterate(
            tables, work, bound - played, scope, allowed, deadline, budget.stop_address
        )
        if status == LIMIT and allowed <= generated < nodes:
            status = PENDING
        if not played:
            solutions.expanded[row] += expanded
            solutions.generated[row] += generated
            nodes -= generated
        if status in (_EXHAUSTED, _TWO_OVER):
            bound += 2
            status = OPTIMAL if status == _TWO_OVER else LIMIT
            if status == LIMIT:
                scope = _next_scope(scope, bound, mean_depth)
                continue
        if status != OPTIMAL:
            break
        for step in range(min(bound - played, RECORDED_MOVES)):
            move = path >> 2 * step & 3
            cell = work.neighbours[blank, move]
            board[blank], board[cell], blank = board[cell], 0, cell
            solutions.moves[row, played] = move
            played += 1
        if played == bound:
            break
        locate_root(tables, work, board, known[:0])
        nodes, deadline, scope = NO_LIMIT, math.inf, Scope(NO_EXTENSION, (0, SHARES), -1)
    solutions.bound[row] = bound
    solutions.seconds[row] += cpu_seconds() - started
    return status


@inlined
def _next_scope(scope: Scope, bound: int, mean_depth: float) -> Scope:
    """Put the extension a little below most of the last iteration's nodes."""
    depth = _TREE_GROWTH * mean_depth + _SHARE_OF_BOUND * bound + _MARGIN
    extend_at = NO_EXTENSION if scope.extend_at == NO_EXTENSION else depth / (bound + 1)
    return Scope(extend_at, scope.shares, scope.shared_depth)


@inlined
def _iterate(
    tables: Tables,
    work: Workspace,
    bound: int,
    scope: Scope,
    nodes: int,
    deadline: float,
    stop_address: int,
) -> tuple[int, int, int, int, float]:
    """Search from the root for a path of `bound` moves.

    Returns the status, the path, the effort and, if it ran to its end, the nodes' mean depth.
    """
    status, path, height, expanded, generated, depths = _EXHAUSTED, 0, 1, 0, 0, 0
    extension_depth = int(scope.extend_at * (bound + 1))
    next_poll = min(nodes, _NODES_BETWEEN_POLLS)
    while height:
        # The stack is sorted by depth, and only the few deepest nodes can be the goal.
        for node in range(height - 1, -1, -1):
            words = work.stack[node * width_of(tables) :]
            if depth_of(words[HEADER]) < bound:
                break
            if lookup_sum(tables, words[PLACEMENTS:], 0) == 0:
                if depth_of(words[HEADER]) == bound:
                    return OPTIMAL, words[PATH], expanded, generated, 0.0
                status, path, extension_depth = _TWO_OVER, words[PATH], NO_LIMIT
        if load_shared_byte(stop_address):
            return PENDING, 0, expanded, generated, 0.0
        if generated >= next_poll:
            if generated >= nodes or cpu_seconds() >= deadline:
                return LIMIT, 0, expanded, generated, 0.0
            next_poll = min(nodes, generated + _NODES_BETWEEN_POLLS)
        parents = min(height, BATCH)
        height -= parents
        top = work.stack[height * width_of(tables) :]
        copy_words(work.parents, 0, top, 0, parents * width_of(tables))
        depths += parents * depth_of(top[parents // 2 * width_of(tables) + HEADER])
        children, alive = expand_batch(tables, work, work.parents, parents, top)
        if _spans(tables, work, height, alive, extension_depth):
            _extend(tables, work, height, alive, extension_depth)
        if _spans(tables, work, height, alive, scope.shared_depth):
            alive = _keep_shares(tables, work, height, alive, scope)
        height, expanded, generated = height + alive, expanded + parents, generated + children
    return status, path, expanded, generated, depths / expanded


@inlined
def _spans(tables: Tables, work: Workspace, first: int, count: int, depth: int) -> bool:
    """Whether these nodes of the stack may include one at `depth`."""
    header, width = first * width_of(tables) + HEADER, width_of(tables)
    last = header + (count - 1) * width
    return count > 0 and depth_of(work.stack[header]) <= depth <= depth_of(work.stack[last])


@inlined
def _extend(tables: Tables, work: Workspace, first: int, count: int, depth: int) -> None:
    width = width_of(tables)
    for header in range(first * width + HEADER, (first + count) * width, width):
        work.stack[header] += (depth_of(work.stack[header]) == depth) * ONE_SLACK


@inlined
def _keep_shares(tables: Tables, work: Workspace, first: int, count: int, scope: Scope) -> int:
    """Drop the new nodes that head another share's subtree. Returns how many remain."""
    width, kept = width_of(tables), 0
    for node in range(first * width, (first + count) * width, width):
        share = work.stack[node + PATH] * _MIXER >> 51 & SHARES - 1
        is_head = depth_of(work.stack[node + HEADER]) == scope.shared_depth
        if not is_head or scope.shares[0] <= share < scope.shares[1]:
            for word in range(width):
                work.stack[(first + kept) * width + word] = work.stack[node + word]
            kept += 1
    return kept
