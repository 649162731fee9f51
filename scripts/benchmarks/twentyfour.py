"""The 24-puzzle on one core: building a table, and whole iterations beside the baseline."""

import time
from pathlib import Path

from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.world import TileWorld
from pipeline.search.patterns.heuristic import PatternHeuristic
from pipeline.search.patterns.partitions import default_partitions
from pipeline.search.patterns.solver import PatternSolver
from pipeline.settings import default_tables
from pipeline.tables.capacity import patterns_of
from pipeline.tables.folder import TableFolder
from scripts.benchmarks import baseline
from scripts.benchmarks.measuring import show

BOARDS, SEED = 8, 24
NODES = 5e7
"""Each board is searched to the end of the baseline's first iteration that passes this."""


def run(folder: Path) -> None:
    world, stop = TileWorld("5x5", "blank-first"), StopFlag()
    patterns = patterns_of(world.tiles, next(default_partitions(world.tiles)))
    seconds = []
    for attempt, threads in enumerate((1, 1, 2)):  # the first compiles
        started = time.perf_counter()
        TableFolder(folder / str(attempt), threads).obtain(patterns[0], stop, lambda _: None)
        seconds.append(time.perf_counter() - started)
    show("a 6-tile table on one core and two", f"{seconds[1]:.1f} s, {seconds[2]:.1f} s")

    kept = TableFolder(default_tables(), 2)
    bits = {pattern: kept.obtain(pattern, stop, lambda _: None).bits for pattern in patterns}
    solver = PatternSolver(PatternHeuristic(world.tiles, bits))
    states = world.sample(SEED, 0, BOARDS)
    theirs, ours = baseline.search(5, states, folder, NODES), []
    for state, line in zip(states, theirs, strict=True):
        batch = solver.batch([state], [0], Limits(max_cost=line.cost))
        batch.run(stop)
        ours += batch.finished()
    assert [line.is_solved for line in theirs] == [each.status == "optimal" for each in ours]
    totals = [
        (sum(each.seconds for each in side), sum(each.generated for each in side))
        for side in (theirs, ours)
    ]
    for name, (took, nodes) in zip(("baseline", "hstar"), totals, strict=True):
        show(
            f"{name}, whole iterations of {BOARDS} random boards",
            f"{took:.1f} s, {nodes / 1e6:,.0f} M nodes",
        )
    show("ratio", f"{totals[0][0] / totals[1][0]:.2f}x")
