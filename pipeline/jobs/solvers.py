"""The solver for an experiment, kept between jobs because its map or tables are slow to load."""

from db import catalog
from db.records import Experiment
from pipeline.datasets.producer import domain_of
from pipeline.jobs import experiments
from pipeline.jobs.context import Context
from pipeline.jobs.inputs import Inputs
from pipeline.jobs.user_code import UserCode
from pipeline.search.control import StopFlag
from pipeline.search.formulas import parse
from pipeline.search.optimal_moves import OptimalMoves
from pipeline.search.outcome import Solver
from pipeline.search.plugins import Plugins
from pipeline.search.solver import Searcher


def code_for(context: Context, experiment: Experiment) -> UserCode:
    def load() -> UserCode:
        plugins = Plugins(context.plugins)
        with context.database.read() as connection:
            domain = domain_of(connection, experiment.dataset_id, plugins)
            formulas = [parse(domain, experiment.heuristic)]
            code = UserCode(connection, experiment.dataset_id, domain, formulas, plugins)
        return code.join(experiment.inputs, context)

    with context.database.read() as connection:
        digest = catalog.dataset_by_id(connection, experiment.dataset_id).world_sha256
    key = digest, experiment.heuristic, Inputs.loads(experiment.inputs).token
    return context.keep("code", key, load)


def solver_for(context: Context, experiment: Experiment, code: UserCode, stop: StopFlag) -> Solver:
    domain, method = code.domain, experiments.method_of(experiment)
    tables, finds_moves = experiments.tables_of(domain, experiment), experiment.finds_optimal_moves

    def make() -> Solver:
        loaded = context.tables(domain, tables, stop)
        if labeller := experiment.is_tuned and domain.labellers.get(method.pair):
            return labeller(loaded, True)
        return Searcher(domain, method, loaded, code.plugins)

    solver = context.keep("solver", (code, method, tables, experiment.is_tuned), make)
    return OptimalMoves(domain.space, solver) if domain.space and finds_moves else solver
