"""The solver for an experiment, kept between jobs because its map or tables are slow to load."""

from collections.abc import Hashable

from db.catalog import LABELS, Record
from pipeline.datasets.producer import world_of
from pipeline.jobs import experiments
from pipeline.jobs.context import Context
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.distances import DistanceSolver
from pipeline.search.domains.tiles.notation import parse_puzzle
from pipeline.search.domains.tiles.optimal_moves import OptimalMoves
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.outcome import Solver
from pipeline.search.patterns.heuristic import PatternHeuristic
from pipeline.search.patterns.solver import PatternSolver
from pipeline.search.solver import Searcher

_latest: dict[Hashable, Solver] = {}


def solver_for(context: Context, dataset: Record, experiment: Record, stop: StopFlag) -> Solver:
    tables = experiment.patterns, experiment.alternatives
    key = dataset.world_sha256, experiment.name, tables, experiment.finds_optimal_moves
    if key not in _latest:
        _latest.clear()
        _latest[key] = _make(context, dataset, experiment, stop)
    if experiment.finds_optimal_moves:
        return OptimalMoves(parse_puzzle(dataset.puzzle, dataset.goal), _latest[key])
    return _latest[key]


def _make(context: Context, dataset: Record, experiment: Record, stop: StopFlag) -> Solver:
    with context.database.read() as connection:
        world = world_of(connection, dataset, context.plugins)
    method, heuristic = experiments.method_of(experiment), None
    if isinstance(world, TileWorld):
        if method == experiments.BACKWARD_SEARCH:
            return DistanceSolver(world.tiles)
        if patterns := experiments.partition_of(dataset, experiment):
            bits, alternatives = (
                {p: context.table(p, stop, lambda _: None).bits for p in each}
                for each in (patterns, experiments.alternatives_of(experiment))
            )
            heuristic = PatternHeuristic(world.tiles, bits, alternatives)
            # Other experiments use the generic IDA*, so that their counts can be compared.
            if experiment.name == LABELS:
                return PatternSolver(heuristic, hands_over=not experiment.finds_optimal_moves)
    return Searcher(world, method, heuristic, context.plugins)
