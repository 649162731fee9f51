"""Each rectangle's default tables, against an even split in columns."""

import statistics
from pathlib import Path

from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.patterns.partitions import even_partitions
from pipeline.search.domains.tiles.tuned.runner import Runner
from pipeline.search.domains.tiles.tuned.solver import PatternSolver
from pipeline.search.outcome import solve_each
from scripts.benchmarks.measuring import show
from scripts.benchmarks.solving import default_heuristic, forecast_nodes, loaded

SHAPES = ("2x7", "2x8", "3x5", "2x9", "3x6", "2x10", "4x5", "3x7", "2x11", "3x8", "4x6")
BOARDS, SEED = 20, 24
QUICK_TO_SOLVE = ("2x7", "2x8", "3x5", "2x9", "3x6", "4x5")


def run(_: Path) -> None:
    for shape in SHAPES:
        domain = TileDomain(shape)
        groups = [",".join(map(str, group)) for group in next(even_partitions(domain.tiles))]
        even = Runner(loaded(domain, domain.pattern_databases().named(groups, completed=False)))
        ours, boards = Runner(default_heuristic(domain.tiles)), domain.space.sample(SEED, 0, BOARDS)
        ratios = []
        for board, bound in zip(boards, even.heuristic.estimates(boards).tolist(), strict=True):
            while (nodes := forecast_nodes(even, board, bound)) < 1e7:
                bound += 2
            ratios.append(nodes / (1 + forecast_nodes(ours, board, bound)))
        figure = f"{statistics.median(ratios):.1f}x fewer nodes"
        if shape in QUICK_TO_SOLVE:
            solver, states = PatternSolver(ours.heuristic), domain.space.write(boards)
            solve_each(solver, states[:1])  # compiles
            seconds = statistics.median(each.seconds for each in solve_each(solver, states))
            figure += f", {1000 * seconds:.2g} ms a board"
        show(f"{shape}, medians of {BOARDS} boards", figure)
