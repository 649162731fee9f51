"""The tuned solver in this process, with the tables that a command would choose."""

from pipeline import host
from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.domains.tiles.tuned.routes import Route, best_route
from pipeline.search.domains.tiles.tuned.runner import Runner
from pipeline.settings import default_tables
from pipeline.tables.choice import best_tables
from pipeline.tables.folder import TableFolder

FOLDER = TableFolder(default_tables(), host.cores())
"""The user's own, so that the tables are built only once."""


def default_heuristic(puzzle: Puzzle) -> PatternHeuristic:
    return FOLDER.heuristic(puzzle, best_tables(puzzle, 1), lambda *_: None)


def forecast_nodes(runner: Runner, board: Array, bound: int) -> float:
    """Of one iteration, along the route that would be chosen for it."""

    def nodes(route: Route, sample: int) -> float:
        return runner.forecast(board, route, bound, sample).nodes

    route = runner.usual
    if runner.heuristic.has_alternatives:
        route = best_route(runner.heuristic, int(board.argmin()), nodes, 128)
    return nodes(route, 4096)
