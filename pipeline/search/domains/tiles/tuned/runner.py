"""Call the search and forecast kernels with the tables that a strategy needs."""

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.patterns.lookup import Tables
from pipeline.search.domains.tiles.puzzle import MOVES
from pipeline.search.domains.tiles.solutions import OPTIMAL, Solutions
from pipeline.search.domains.tiles.tuned.deepening import Budget, Scope, solve_all
from pipeline.search.domains.tiles.tuned.forecast import Forecast, Forecaster
from pipeline.search.domains.tiles.tuned.strategies import Strategy, usual_strategy
from pipeline.search.domains.tiles.tuned.workspace import Workspace, map_moves, workspace_for

UNPLANNED = Scope(extend_at=0.45)
"""With neither a forecast nor an earlier iteration to go by, this suits the 15-puzzle best."""
_NOTHING_KNOWN = np.zeros((1, 0), np.uint8)


class Runner:
    """Holds a workspace, and so belongs to one thread."""

    def __init__(self, heuristic: PatternHeuristic) -> None:
        self.heuristic, self.usual = heuristic, usual_strategy(heuristic)
        self._tables = heuristic.tables_for(self.usual.lookups, heuristic.puzzle.homes)
        self.workspace = workspace_for(heuristic.puzzle, self._tables)
        self._forecaster = Forecaster()

    def search_all(self, boards: States, known: Array, solutions: Solutions, budget: Budget) -> int:
        """Search with the usual strategy. Returns how many boards are finished."""
        return solve_all(self._tables, self.workspace, budget, UNPLANNED, boards, known, solutions)

    def search(
        self, board: Array, own: Solutions, budget: Budget, strategy: Strategy, scope: Scope
    ) -> None:
        """Search one board. `own` is its row of the solutions, which no other thread reads."""
        tables, workspace, start = self._prepare(board, strategy)
        solve_all(tables, workspace, budget, scope, start[None], _NOTHING_KNOWN, own)
        if strategy.backwards and own.status[0] == OPTIMAL:
            path = own.moves[0, : own.bound[0]]
            path[:] = len(MOVES) - 1 - path[::-1]

    def forecast(self, board: Array, strategy: Strategy, bound: int, sample: int) -> Forecast:
        return self._forecaster(*self._prepare(board, strategy), bound, sample)

    def _prepare(self, board: Array, strategy: Strategy) -> tuple[Tables, Workspace, Array]:
        puzzle = self.heuristic.puzzle
        start, goal = (puzzle.goal, board) if strategy.backwards else (board, puzzle.goal)
        tables = self.heuristic.tables_for(strategy.lookups, np.argsort(goal))
        workspace = self.workspace._replace(mapped_moves=map_moves(puzzle, tables))
        return tables, workspace, np.array(start, np.uint8)
