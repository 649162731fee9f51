"""The tuned tile solver: IDA* over a partition's tables, with limits, statistics and the path."""

import math
from typing import NamedTuple

import numpy as np

from pipeline.search.arrays import Array, Boards
from pipeline.search.compiled import inlined, kernel
from pipeline.search.control import WINDING_DOWN, Limits, StopFlag
from pipeline.search.domains.tiles.puzzle import neighbours
from pipeline.search.domains.tiles.solutions import (
    LIMIT,
    LONGEST_PATH,
    OPTIMAL,
    PENDING,
    Solutions,
    TileSolver,
    blank_of,
)
from pipeline.search.intrinsics import cpu_seconds, load_shared_byte, publish_writes
from pipeline.search.patterns.iteration import (
    HEADER,
    PATH,
    PLACEMENTS,
    RECORDED_MOVES,
    SLACK_BITS,
    STATE_SHIFT,
    Workspace,
    depth_of,
    expand_batch,
    width_of,
    workspace_for,
)
from pipeline.search.patterns.lookup import PatternHeuristic, Tables, locate
from pipeline.search.patterns.placement import distance_of

_EXHAUSTED = -1
_NO_LIMIT = 1 << 62
_NODES_BETWEEN_POLLS = 1 << 14
_NODES_BEFORE_CHOOSING = 2_000_000
_FIRST_ROUND_BELOW = 8
"""How far below the bound that took that many nodes the choices are first compared."""
_KNOCKOUT = 4
_EFFORT = slice(Solutions._fields.index("expanded"), None)


class _Budget(NamedTuple):
    nodes: int
    seconds: float
    cost: int
    stop_address: int


class PatternSolver(TileSolver):
    """Where the tables make several partitions, a hard board gets the pair that suits it best.

    That differs from board to board by a factor of several, and shows already in an iteration of
    a few thousand nodes.
    """

    def __init__(self, heuristic: PatternHeuristic) -> None:
        super().__init__(heuristic.puzzle)
        self._heuristic, self._choices = heuristic, heuristic.choices()
        self._workspace = workspace_for(self.puzzle, heuristic.tables)

    def fill(self, boards: Boards, solutions: Solutions, limits: Limits, stop: StopFlag) -> None:
        budget = _Budget(
            nodes=_NO_LIMIT if limits.max_nodes is None else limits.max_nodes,
            seconds=math.inf if limits.max_seconds is None else float(limits.max_seconds),
            cost=int(
                min(LONGEST_PATH if limits.max_cost is None else limits.max_cost, LONGEST_PATH)
            ),
            stop_address=stop.address,
        )
        if len(self._choices) == 1:
            self._search(self._choices[0], budget, boards, solutions)
            return
        for row in np.flatnonzero(solutions.status == PENDING):
            own = Solutions(*(column[row : row + 1] for column in solutions))
            self._search_with_best_choice(budget, boards[row : row + 1], own)
            if stop.is_set() or stop.is_winding_down():
                return

    def _search_with_best_choice(self, budget: _Budget, board: Boards, own: Solutions) -> None:
        def trial(tables: Tables, nodes: int, cost: int) -> Solutions:
            tried = Solutions(*map(np.zeros_like, own))
            left = _left(budget, own)
            allowed = left._replace(nodes=min(nodes, left.nodes), cost=min(cost, left.cost))
            self._search(tables, allowed, board.copy(), tried)
            for total, part in zip(own[_EFFORT], tried[_EFFORT], strict=True):
                total += part
            own.bound[:] = np.maximum(own.bound, tried.bound)
            return tried

        rivals = self._choices
        first = trial(rivals[0], _NODES_BEFORE_CHOOSING, LONGEST_PATH)
        if first.status[0] == OPTIMAL:
            own.moves[:] = first.moves
            own.status[0] = OPTIMAL
            return
        # A knockout: each round is an iteration deeper, and keeps the few that were smallest.
        cost = int(first.bound[0]) - _FIRST_ROUND_BELOW
        while len(rivals) > 1 and first.generated[0] >= _NODES_BEFORE_CHOOSING:
            sizes: list[int] = []
            for tables in rivals:
                hopeless = 2 * min(sizes, default=_NODES_BEFORE_CHOOSING)
                sizes.append(int(trial(tables, hopeless, cost).generated[0]))
            smallest = np.argsort(sizes, kind="stable")[: -(-len(rivals) // _KNOCKOUT)]
            rivals, cost = [rivals[n] for n in smallest], cost + 2
        self._search(rivals[0], _left(budget, own), board, own)

    def _search(
        self, tables: Tables, budget: _Budget, boards: Boards, solutions: Solutions
    ) -> None:
        adjacent = neighbours(self.puzzle.rows, self.puzzle.columns)
        _solve_all(tables, self._workspace, adjacent, budget, boards, solutions)


def _left(budget: _Budget, spent: Solutions) -> _Budget:
    return budget._replace(
        nodes=budget.nodes - int(spent.generated[0]),
        seconds=budget.seconds - float(spent.seconds[0]),
    )


@kernel
def _solve_all(
    tables: Tables,
    work: Workspace,
    adjacent: Array,
    budget: _Budget,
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
            if load_shared_byte(budget.stop_address + WINDING_DOWN):
                return


@inlined
def _solve(
    tables: Tables,
    work: Workspace,
    adjacent: Array,
    budget: _Budget,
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
    nodes, deadline, played = budget.nodes, started + budget.seconds, 0
    status = LIMIT
    while bound <= budget.cost:
        status, path, expanded, generated = _iterate(
            tables, work, blank, bound - played, nodes, deadline, budget.stop_address
        )
        if played == 0:
            solutions.expanded[row] += expanded
            solutions.generated[row] += generated
            nodes -= generated
        if status == _EXHAUSTED:
            bound, status = bound + 2, LIMIT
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
        nodes, deadline = _NO_LIMIT, math.inf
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
        height, parents, children = expand_batch(tables, work, height)
        expanded += parents
        generated += children
    return _EXHAUSTED, 0, expanded, generated
