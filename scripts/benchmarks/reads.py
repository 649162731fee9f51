"""How near the solver comes to the machine's rate of random reads."""

import time
from collections.abc import Sequence

import numpy as np

from pipeline.search.arrays import Array
from pipeline.search.compiled import kernel
from pipeline.search.domains.tiles.patterns.heuristic import PatternHeuristic
from pipeline.search.domains.tiles.tuned.solver import PatternSolver
from pipeline.search.intrinsics import load_byte, prefetch, signed
from pipeline.search.outcome import solve_each
from scripts.benchmarks.measuring import show

READS, IN_FLIGHT = 20_000_000, 64


def compare(heuristic: PatternHeuristic, states: Sequence[str], table_bytes: int) -> None:
    solver = PatternSolver(heuristic)
    seconds = sum(each.seconds for each in solve_each(solver, states))
    show_rate(solver.runner.workspace.second_reads[0] / seconds, table_bytes)


def show_rate(ours: float, table_bytes: int) -> None:
    table = np.ones(table_bytes, np.uint8)
    places = np.random.default_rng(0).integers(table_bytes, size=READS + IN_FLIGHT)
    _read(table, places[: 2 * IN_FLIGHT])
    started = time.thread_time()
    machine = _read(table, places) / (time.thread_time() - started)
    figure = f"{ours / 1e6:.1f} M/s of {machine / 1e6:.1f} M/s: {ours / machine:.0%}"
    show("the kernel's scattered reads, and the machine's", figure)


@kernel
def _read(table: Array, places: Array) -> int:
    start, total = signed(table.ctypes.data), 0
    for n in range(len(places) - IN_FLIGHT):
        prefetch(start + places[n + IN_FLIGHT])
        total += load_byte(start + places[n])
    return total
