"""The tuned solver in this process, with the tables that a command would choose."""

from collections.abc import Sequence

from pipeline import host
from pipeline.search.arrays import Array
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.outcome import Outcome
from pipeline.search.patterns.heuristic import PatternHeuristic
from pipeline.search.patterns.routes import Route, best_route
from pipeline.search.patterns.runner import Runner
from pipeline.search.patterns.solver import PatternSolver
from pipeline.settings import default_tables
from pipeline.tables import capacity
from pipeline.tables.folder import TableFolder

FOLDER = TableFolder(default_tables(), host.cores())
"""The user's own, so that the tables are built only once."""


def default_heuristic(puzzle: Puzzle) -> PatternHeuristic:
    free = host.free_memory()
    partition = capacity.best_partition(puzzle, 1, free)
    alternatives = capacity.best_alternatives(puzzle, partition, 1, free)
    return FOLDER.heuristic(puzzle, partition, lambda *_: None, alternatives)


def solve(solver: PatternSolver, states: Sequence[str], cost: int | None = None) -> list[Outcome]:
    batch = solver.batch(states, [0] * len(states), Limits(max_cost=cost))
    batch.run(StopFlag())
    return batch.finished()


def forecast_nodes(runner: Runner, board: Array, bound: int) -> float:
    """Of one iteration, along the route that would be chosen for it."""

    def nodes(route: Route, sample: int) -> float:
        return runner.forecast(board, route, bound, sample).nodes

    route = runner.usual
    if runner.heuristic.has_alternatives:
        route = best_route(runner.heuristic, int(board.argmin()), nodes, 128)
    return nodes(route, 4096)
