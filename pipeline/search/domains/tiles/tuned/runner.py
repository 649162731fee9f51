"""Run the kernels along a route."""

import numpy as np

from pipeline.search.arrays import Array, States
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.patterns.lookup import Tables
from pipeline.search.domains.tiles.puzzle import MOVES
from pipeline.search.domains.tiles.solutions import OPTIMAL, Solutions
from pipeline.search.domains.tiles.tuned.deepening import Budget, Course, solve_all
from pipeline.search.domains.tiles.tuned.forecast import Forecast, Forecaster
from pipeline.search.domains.tiles.tuned.routes import Route, usual_route
from pipeline.search.domains.tiles.tuned.workspace import Workspace, sights_for, workspace_for

UNPLANNED = Course(refund_at=0.45)
"""The depth is that which suits the 15-puzzle best."""


class Runner:
    """Belongs to one thread."""

    def __init__(self, heuristic: PatternHeuristic) -> None:
        self.heuristic, self.usual = heuristic, usual_route(heuristic)
        self._tables = heuristic.tables_for(self.usual.lenses, heuristic.puzzle.homes)
        self._workspace = workspace_for(heuristic.puzzle, self._tables)
        self._forecaster = Forecaster()

    @property
    def second_reads(self) -> int:
        return int(self._workspace.second_reads[0])

    def search_all(self, boards: States, solutions: Solutions, budget: Budget) -> int:
        """Along the usual route. Returns how many are finished."""
        return solve_all(self._tables, self._workspace, budget, UNPLANNED, boards, solutions)

    def search(
        self, board: Array, own: Solutions, budget: Budget, route: Route, course: Course
    ) -> None:
        """`own` has one row, which no other thread reads."""
        tables, workspace, start = self._prepare(board, route)
        solve_all(tables, workspace, budget, course, start[None], own)
        if route.backwards and own.status[0] == OPTIMAL:
            path = own.moves[0, : own.bound[0]]
            path[:] = len(MOVES) - 1 - path[::-1]

    def forecast(self, board: Array, route: Route, bound: int, sample: int) -> Forecast:
        return self._forecaster(*self._prepare(board, route), bound, sample)

    def _prepare(self, board: Array, route: Route) -> tuple[Tables, Workspace, Array]:
        puzzle = self.heuristic.puzzle
        start, goal = (puzzle.goal, board) if route.backwards else (board, puzzle.goal)
        views = tuple(lens.view for lens in route.lenses)
        sights = sights_for(puzzle.rows, puzzle.columns, views, len(route.lenses[0].partition))
        return (
            self.heuristic.tables_for(route.lenses, np.argsort(goal)),
            self._workspace._replace(sights=sights),
            np.array(start, np.uint8),
        )
