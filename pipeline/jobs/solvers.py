"""The solver for an experiment, kept between jobs because loading its tables takes a while."""

from collections.abc import Hashable

from db.catalog import Record
from pipeline.datasets.producer import puzzle_of
from pipeline.jobs.context import Context
from pipeline.jobs.planning import patterns_of
from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.distances import DistanceSolver
from pipeline.search.outcome import Solver
from pipeline.search.patterns.lookup import PatternHeuristic
from pipeline.search.patterns.solver import PatternSolver

_latest: dict[Hashable, Solver] = {}


def solver_for(context: Context, dataset: Record, experiment: Record, stop: StopFlag) -> Solver:
    puzzle, patterns = puzzle_of(dataset), patterns_of(dataset, experiment)
    key = puzzle, *patterns
    if key not in _latest:
        _latest.clear()
        bits = {p: context.table(p, stop, lambda _: None).bits for p in patterns}
        _latest[key] = (
            PatternSolver(PatternHeuristic(puzzle, bits)) if bits else DistanceSolver(puzzle)
        )
    return _latest[key]
