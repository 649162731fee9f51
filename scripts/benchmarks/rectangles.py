"""Each rectangle's default tables, against an even split in columns."""

import statistics
from pathlib import Path

from pipeline.search.domains.tiles.notation import parse_puzzle, to_states
from pipeline.search.domains.tiles.patterns.partitions import even_partitions
from pipeline.search.domains.tiles.space import sample_boards
from pipeline.search.domains.tiles.tuned.runner import Runner
from pipeline.search.domains.tiles.tuned.solver import PatternSolver
from pipeline.search.outcome import solve_each
from pipeline.tables.choice import TableSet
from scripts.benchmarks.measuring import show
from scripts.benchmarks.solving import FOLDER, default_heuristic, forecast_nodes

SHAPES = ("2x7", "2x8", "3x5", "2x9", "3x6", "2x10", "4x5", "3x7", "2x11", "3x8", "4x6")
BOARDS, SEED = 20, 24
QUICK_TO_SOLVE = ("2x7", "2x8", "3x5", "2x9", "3x6", "4x5")


def run(_: Path) -> None:
    for shape in SHAPES:
        puzzle = parse_puzzle(shape, "blank-last")
        even = Runner(
            FOLDER.heuristic(puzzle, TableSet(next(even_partitions(puzzle))), lambda *_: None)
        )
        ours, boards = Runner(default_heuristic(puzzle)), sample_boards(puzzle, SEED, 0, BOARDS)
        ratios = []
        for board, bound in zip(boards, even.heuristic(boards).tolist(), strict=True):
            while (nodes := forecast_nodes(even, board, bound)) < 1e7:
                bound += 2
            ratios.append(nodes / (1 + forecast_nodes(ours, board, bound)))
        figure = f"{statistics.median(ratios):.1f}x fewer nodes"
        if shape in QUICK_TO_SOLVE:
            solver, states = PatternSolver(ours.heuristic), to_states(boards)
            solve_each(solver, states[:1])  # compiles
            seconds = statistics.median(each.seconds for each in solve_each(solver, states))
            figure += f", {1000 * seconds:.2g} ms a board"
        show(f"{shape}, medians of {BOARDS} boards", figure)
