"""The solver for an experiment, kept between jobs because its map or tables are slow to load."""

from db.catalog import LABELS, Record
from pipeline.datasets.producer import world_of
from pipeline.jobs import experiments
from pipeline.jobs.context import Context
from pipeline.jobs.inputs import Inputs
from pipeline.jobs.user_code import UserCode
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.distances import DistanceSolver
from pipeline.search.domains.tiles.notation import parse_puzzle
from pipeline.search.domains.tiles.optimal_moves import OptimalMoves
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.methods import parts_of
from pipeline.search.outcome import Solver
from pipeline.search.patterns.heuristic import PatternHeuristic
from pipeline.search.patterns.solver import PatternSolver
from pipeline.search.plugins import Plugins
from pipeline.search.solver import Searcher


def code_for(context: Context, dataset: Record, experiment: Record) -> UserCode:
    def load() -> UserCode:
        plugins, heuristics = Plugins(context.plugins), parts_of(experiment.heuristic)
        with context.database.read() as connection:
            world = world_of(connection, dataset, plugins)
            code = UserCode(connection, dataset.id, world, heuristics, plugins)
        return code.join(experiment.inputs)

    key = dataset.world_sha256, experiment.heuristic, Inputs.loads(experiment.inputs).token
    return context.keep("code", key, load)


def solver_for(
    context: Context, dataset: Record, experiment: Record, code: UserCode, stop: StopFlag
) -> Solver:
    key = code, experiment.name, experiment.patterns, experiment.alternatives
    solver = context.keep(
        "solver",
        (*key, experiment.finds_optimal_moves),
        lambda: _make(context, dataset, experiment, code, stop),
    )
    if experiment.finds_optimal_moves:
        return OptimalMoves(parse_puzzle(dataset.puzzle, dataset.goal), solver)
    return solver


def _make(
    context: Context, dataset: Record, experiment: Record, code: UserCode, stop: StopFlag
) -> Solver:
    world = code.world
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
    return Searcher(world, method, heuristic, code.plugins)
