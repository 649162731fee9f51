"""The tuned tile solver: IDA* over a partition's tables, on a whole board or a share of one."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from pipeline.errors import StoppedError
from pipeline.search.arrays import Boards
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.notation import from_states
from pipeline.search.domains.tiles.puzzle import neighbours
from pipeline.search.domains.tiles.solutions import (
    HARD,
    LONGEST_PATH,
    OPTIMAL,
    PENDING,
    Solutions,
    TileBatch,
    TileSolver,
)
from pipeline.search.outcome import Outcome
from pipeline.search.patterns.deepening import NO_LIMIT, Budget, solve_all
from pipeline.search.patterns.iteration import SHARES, workspace_for
from pipeline.search.patterns.lookup import PatternHeuristic, Tables

HARD_NODES = 15_000_000
"""The iteration after one of this size takes seconds, and is worth splitting."""

_NODES_PER_PIECE = 8_000_000
"""In the iteration before. A piece is about eight times that."""
_FEWEST_PIECES = 16

_NODES_BEFORE_CHOOSING = 2_000_000
_NODES_WORTH_CHOOSING = 20_000_000
_FIRST_ROUND_BELOW = 8
"""How far below the bound that took that many nodes the choices are first compared."""
_KNOCKOUT = 4

_WHOLE = range(SHARES)
_EFFORT = slice(Solutions._fields.index("expanded"), None)


def pieces(nodes_so_far: int) -> list[range]:
    """Ranges of shares that make up a hard board's next iteration."""
    count = min(max(nodes_so_far // _NODES_PER_PIECE, _FEWEST_PIECES), SHARES)
    return [range(SHARES * n // count, SHARES * (n + 1) // count) for n in range(count)]


def after_iteration(hard: Outcome, results: Sequence[Outcome], limits: Limits) -> Outcome:
    """What is known of a hard board once a piece has found the goal, or all have been searched."""
    bound = (hard.lower_bound or 0) + 2
    outcome = Outcome("hard", None, bound, None, 0, 0, 0.0)
    if found := [result for result in results if result.status == "optimal"]:
        outcome = found[0]._replace(expanded=0, generated=0, seconds=0.0)
    elif limits.max_cost is not None and bound > limits.max_cost:
        outcome = outcome._replace(status="limit", limit="cost")
    for each in (hard, *results):
        outcome = outcome.after(each.expanded, each.generated, each.seconds)
    return outcome


class PatternSolver(TileSolver):
    """Belongs to one thread.

    With `hands_over`, a batch that has no limit on nodes or time ends at its first hard board.
    That outcome's status is `hard`, and `search_piece` takes it from there.
    """

    def __init__(self, heuristic: PatternHeuristic, *, hands_over: bool = False) -> None:
        super().__init__(heuristic.puzzle)
        self._heuristic, self.hands_over = heuristic, hands_over
        self._workspace = workspace_for(self.puzzle, heuristic.tables)
        self._chosen = b"", heuristic.tables

    def search_piece(self, state: str, bound: int, piece: range, stop: StopFlag) -> Outcome:
        """Search one piece of the iteration at `bound`, below which there is no solution."""
        boards, fill = from_states([state], self.puzzle.cells), partial(self.fill, piece=piece)
        batch = TileBatch(self.puzzle, fill, boards, [bound], Limits(max_cost=bound))
        batch.run(stop)
        for outcome in batch.finished():
            return outcome
        raise StoppedError

    def fill(
        self,
        boards: Boards,
        solutions: Solutions,
        limits: Limits,
        stop: StopFlag,
        piece: range = _WHOLE,
    ) -> None:
        budget = Budget(
            nodes=NO_LIMIT if limits.max_nodes is None else limits.max_nodes,
            seconds=math.inf if limits.max_seconds is None else float(limits.max_seconds),
            cost=LONGEST_PATH
            if limits.max_cost is None
            else min(int(limits.max_cost), LONGEST_PATH),
            stop_address=stop.address,
            hard_nodes=HARD_NODES if self.hands_over and not limits.caps_effort else NO_LIMIT,
        )
        shares = piece.start, piece.stop
        if len(self._heuristic.choices) == 1:
            self._search(self._heuristic.tables, budget._replace(shares=shares), boards, solutions)
            return
        for row in np.flatnonzero(solutions.status == PENDING):
            board, own = boards[row : row + 1], Solutions(*(c[row : row + 1] for c in solutions))
            # The pieces of one board share its choice. Anything else is chosen for afresh, so
            # that a board's result does not depend on the one before it.
            if piece == _WHOLE or self._chosen[0] != board.tobytes():
                self._chosen = board.tobytes(), self._choose(budget, board, own)
            if own.status[0] == PENDING:
                self._search(
                    self._chosen[1], _left(budget, own)._replace(shares=shares), board, own
                )
            if own.status[0] in (PENDING, HARD) or stop.is_winding_down():
                return

    def _choose(self, budget: Budget, board: Boards, own: Solutions) -> Tables:
        """The partitions that suit `board` best, unless it proves easy and is solved on the way.

        Their ranking differs from board to board, and shows already in small iterations.
        """

        def trial(tables: Tables, nodes: int, cost: int) -> Solutions:
            tried, left = Solutions(*map(np.zeros_like, own)), _left(budget, own)
            allowed = left._replace(nodes=min(nodes, left.nodes), cost=min(cost, left.cost))
            self._search(tables, allowed, board.copy(), tried)
            for total, part in zip(own[_EFFORT], tried[_EFFORT], strict=True):
                total += part
            own.bound[:] = np.maximum(own.bound, tried.bound)
            return tried

        rivals = self._heuristic.choices
        if own.bound[0] and budget.nodes < _NODES_WORTH_CHOOSING:
            return rivals[0]  # a small budget is better spent on going beyond that bound
        first = trial(rivals[0], _NODES_BEFORE_CHOOSING, LONGEST_PATH)
        if first.status[0] == OPTIMAL:
            own.moves[:] = first.moves
            own.status[0] = OPTIMAL
        if first.generated[0] < _NODES_BEFORE_CHOOSING:
            return rivals[0]
        # A knockout: each round is an iteration deeper, and keeps the few that were smallest.
        cost = int(first.bound[0]) - _FIRST_ROUND_BELOW
        while len(rivals) > 1:
            sizes: list[int] = []
            for tables in rivals:
                hopeless = 2 * min(sizes, default=_NODES_BEFORE_CHOOSING)
                sizes.append(int(trial(tables, hopeless, cost).generated[0]))
            smallest = np.argsort(sizes, kind="stable")[: -(-len(rivals) // _KNOCKOUT)]
            rivals, cost = [rivals[n] for n in smallest], cost + 2
        return rivals[0]

    def _search(self, tables: Tables, budget: Budget, boards: Boards, solutions: Solutions) -> None:
        adjacent = neighbours(self.puzzle.rows, self.puzzle.columns)
        solve_all(tables, self._workspace, adjacent, budget, boards, solutions)


def _left(budget: Budget, spent: Solutions) -> Budget:
    nodes, seconds = int(spent.generated[0]), float(spent.seconds[0])
    return budget._replace(nodes=budget.nodes - nodes, seconds=budget.seconds - seconds)
