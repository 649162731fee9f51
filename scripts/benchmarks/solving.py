"""The tuned solver in this process, with the tables that a command would choose."""

from typing import cast

from pipeline import host
from pipeline.search.arrays import Array
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.notation import to_state
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.puzzle import Puzzle
from pipeline.search.domains.tiles.tuned.runner import Runner
from pipeline.search.domains.tiles.tuned.strategies import Strategy, best_strategy
from pipeline.search.tables import TableSet, Workload
from pipeline.settings import default_tables
from pipeline.tables.choice import Room, best_tables
from pipeline.tables.folder import TableFolder

FOLDER = TableFolder(default_tables(), host.cores())
"""The user's own, so that the tables are built only once."""


def default_heuristic(puzzle: Puzzle) -> PatternHeuristic:
    domain = TileDomain(puzzle.shape, to_state(puzzle.goal))
    return loaded(domain, default_set(domain))


def default_set(domain: TileDomain) -> TableSet:
    return best_tables(domain, Room(FOLDER.path, 1), Workload())


def loaded(domain: TileDomain, tables: TableSet) -> PatternHeuristic:
    return cast(PatternHeuristic, FOLDER.loaded(domain, tables, lambda *_: None))


def forecast_nodes(runner: Runner, board: Array, bound: int) -> float:
    """Of one iteration, with the strategy that would be chosen for it."""

    def nodes(strategy: Strategy, sample: int) -> float:
        return runner.forecast(board, strategy, bound, sample).nodes

    strategy = runner.usual
    if runner.heuristic.has_alternatives:
        strategy = best_strategy(runner.heuristic, int(board.argmin()), nodes, 128)
    return nodes(strategy, 4096)
