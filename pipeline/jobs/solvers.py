"""The solver for an experiment, kept between jobs because its map or tables are slow to load."""

from db.catalog import LABELS, Record
from pipeline.datasets.producer import domain_of
from pipeline.jobs import experiments
from pipeline.jobs.context import Context
from pipeline.jobs.inputs import Inputs
from pipeline.jobs.user_code import UserCode
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.distances import DistanceSolver
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.notation import parse_puzzle
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.tuned.solver import PatternSolver
from pipeline.search.methods import parts_of
from pipeline.search.optimal_moves import OptimalMoves
from pipeline.search.outcome import Solver
from pipeline.search.plugins import Plugins
from pipeline.search.solver import Searcher


def code_for(context: Context, dataset: Record, experiment: Record) -> UserCode:
    def load() -> UserCode:
        plugins, heuristics = Plugins(context.plugins), parts_of(experiment.heuristic)
        with context.database.read() as connection:
            domain = domain_of(connection, dataset, plugins)
            code = UserCode(connection, dataset.id, domain, heuristics, plugins)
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
    domain = code.domain
    method, heuristic = experiments.method_of(experiment), None
    if isinstance(domain, TileDomain):
        if method == experiments.BACKWARD_SEARCH:
            return DistanceSolver(domain.tiles)
        if patterns := experiments.partition_of(dataset, experiment):
            bits, alternatives = (
                {p: context.table(p, stop, lambda _: None).bits for p in each}
                for each in (patterns, experiments.alternatives_of(experiment))
            )
            heuristic = PatternHeuristic(domain.tiles, bits, alternatives)
            # Other experiments use the generic IDA*, so that their counts can be compared.
            if experiment.name == LABELS:
                return PatternSolver(heuristic, hands_over=not experiment.finds_optimal_moves)
    return Searcher(domain, method, heuristic, code.plugins)
