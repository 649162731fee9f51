"""The tuned tile solver: IDA* over pattern databases, on whole boards or a piece of one."""

import math
from contextlib import suppress

import numpy as np

from pipeline.errors import StoppedError
from pipeline.search.arrays import Array, States
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.notation import from_states
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.solutions import (
    LIMIT,
    PENDING,
    Solutions,
    TileBatch,
    TileSolver,
    cost_limit,
)
from pipeline.search.domains.tiles.tuned.deepening import NO_EXTENSION, NO_LIMIT, Budget, Scope
from pipeline.search.domains.tiles.tuned.pieces import Plan
from pipeline.search.domains.tiles.tuned.planner import NODES_WORTH_CHOOSING, Planner
from pipeline.search.domains.tiles.tuned.runner import Runner
from pipeline.search.outcome import Iteration, Outcome
from pipeline.search.pieces import leave_room_to_share

EASY_NODES = 200_000
"""A board needs no planning until it has had an iteration of this size."""
HARD_NODES = 100_000_000
"""An iteration of this size takes seconds, and is worth splitting."""
MANY_BOARDS = 16_000
"""Walks to the goal have by then cost as much as making the anchors of `patterns.values` does."""


class PatternSolver(TileSolver):
    """With `hands_over`, a batch ends at its first hard iteration."""

    def __init__(self, heuristic: PatternHeuristic, hands_over: bool = False) -> None:
        super().__init__(heuristic.puzzle)
        self.runner, self._hands_over = Runner(heuristic), hands_over
        self._boards_met = 0

    def fill(
        self, boards: States, solutions: Solutions, limits: Limits, stop: StopFlag
    ) -> Iteration | None:
        budget, known, row = _budget(limits, stop), self._known_distances(boards), 0
        shares = self._hands_over and leave_room_to_share(limits, HARD_NODES)
        hard_nodes = HARD_NODES if shares else math.inf
        # A board that an earlier search has left with a bound may be far from easy.
        unplanned = budget._replace(patience=min(NODES_WORTH_CHOOSING, HARD_NODES))
        while row < len(boards):
            rest = boards[row:], known[row:], solutions.rows(row, len(boards))
            row += self.runner.search_all(*rest, unplanned)
            is_begun = row < len(boards) and (row == 0 or solutions.generated[row] > 0)
            if row == len(boards) or (stop.is_winding_down() and not is_begun):
                break
            if solutions.status[row] == PENDING:
                with suppress(StoppedError):
                    own = solutions.rows(row, row + 1)
                    if plan := self._deepen(boards[row], own, budget, stop, hard_nodes):
                        effort = own.expanded.item(), own.generated.item(), own.seconds.item()
                        return Iteration(plan.bound, plan.dumps(), *effort).divided(plan.pieces)
            if solutions.status[row] == PENDING or stop.is_winding_down():
                break
            row += 1
        return None

    def search_piece(
        self, state: str, iteration: Iteration, piece: range, stop: StopFlag
    ) -> Outcome:
        plan = Plan.loads(iteration.plan)
        if iteration.solution is not None:
            plan = plan._replace(extend_at=NO_EXTENSION)  # only a shorter path is of any use now

        def fill(boards: States, own: Solutions, limits: Limits, stop: StopFlag) -> None:
            scope = Scope(plan.extend_at, (piece.start, piece.stop), plan.shared_depth)
            one_iteration = _budget(limits, stop)._replace(pause_nodes=0)
            self.runner.search(boards[0], own, one_iteration, plan.strategy, scope)
            if own.status[0] == PENDING and not stop.is_set():
                own.status[0] = LIMIT

        boards = from_states([state], self.puzzle.cells)
        batch = TileBatch(self.puzzle, fill, boards, [plan.bound], Limits())
        batch.run(stop)
        for outcome in batch.finished():
            return outcome
        raise StoppedError

    def _known_distances(self, boards: States) -> Array:
        self._boards_met += len(boards)
        if self._boards_met < MANY_BOARDS:
            return np.zeros((len(boards), 0), np.uint8)
        return self.runner.heuristic.own_distances(boards)

    def _deepen(
        self, board: Array, shared: Solutions, budget: Budget, stop: StopFlag, hard_nodes: float
    ) -> Plan | None:
        """Search one board in a copy of its row, since another thread may read the row itself."""
        own = Solutions(*map(np.copy, shared))
        plan = Planner(self.runner, board, own, budget, stop).run(hard_nodes)
        for column, value in zip(shared[::-1], own[::-1], strict=True):  # the status last
            column[:] = value
        return plan


def _budget(limits: Limits, stop: StopFlag) -> Budget:
    return Budget(
        nodes=NO_LIMIT if limits.max_nodes is None else limits.max_nodes,
        seconds=math.inf if limits.max_seconds is None else float(limits.max_seconds),
        cost=cost_limit(limits),
        stop_address=stop.address,
        pause_nodes=EASY_NODES,
    )
