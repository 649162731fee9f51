"""Solve one board at once, with no database."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from pipeline import host
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.notation import to_state
from pipeline.search.domains.tiles.puzzle import Board, Puzzle
from pipeline.search.outcome import Outcome
from pipeline.search.patterns import partitions
from pipeline.search.patterns.partitions import Partition
from pipeline.search.patterns.pattern import Pattern
from pipeline.tables import capacity
from pipeline.tables.folder import TableFolder

_NODES_BEFORE_BUILDING = 100_000_000


def solve_board(
    puzzle: Puzzle,
    board: Board,
    tiles: Partition,
    limits: Limits,
    folder: TableFolder,
    report: Callable[[Pattern, float], None],
) -> Outcome:
    if not puzzle.solvable(np.array([board], np.uint8))[0]:
        return Outcome("unsolvable", None, None, None, 0, 0, 0.0)

    def attempt(partition: Partition, bound: float, limits: Limits) -> Outcome:
        from pipeline.search.patterns.lookup import PatternHeuristic
        from pipeline.search.patterns.solver import PatternSolver

        stop = StopFlag()
        patterns = capacity.patterns_of(puzzle, partition)
        bits = {p: folder.obtain(p, stop, partial(report, p)).bits for p in patterns}
        batch = PatternSolver(PatternHeuristic(puzzle, bits)).batch(
            [to_state(board)], [bound], limits
        )
        batch.run(stop)
        return batch.finished()[0]

    if tiles:
        return attempt(partitions.complete(puzzle, tiles), 0, limits)
    best = capacity.best_partition(puzzle, 1, host.free_memory())
    if not folder.missing(capacity.patterns_of(puzzle, best)):
        return attempt(best, 0, limits)

    # Most boards fall to small tables in less time than the large ones take to build.
    nodes = min(limits.max_nodes or _NODES_BEFORE_BUILDING, _NODES_BEFORE_BUILDING)
    first = attempt(partitions.complete(puzzle, ()), 0, replace(limits, max_nodes=nodes))
    if first.status != "limit" or first.generated < nodes or nodes == limits.max_nodes:
        return first
    left = replace(
        limits,
        max_nodes=limits.max_nodes and limits.max_nodes - first.generated,
        max_seconds=limits.max_seconds and limits.max_seconds - first.seconds,
    )
    second = attempt(best, first.lower_bound or 0, left)
    return second.after(first.expanded, first.generated, first.seconds)
