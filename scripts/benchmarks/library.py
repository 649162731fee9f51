"""The library: importing it, estimating with `pdb`, and solving beside `label`."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import hstar
from scripts.benchmarks.measuring import show

_ESTIMATED, _SOLVED = 2_000_000, 10_000
_ESTIMATES: dict[str, dict[str, Any]] = {
    "every core": {},
    "one core": {"workers": 1},
    "one core, table by table": {"workers": 1, "per_table": True},
}


def run(folder: Path) -> None:
    """It uses the tables of HSTAR_TABLES, if that is set, and otherwise builds them first."""
    command = [sys.executable, "-c", "import hstar"]
    imports = (_timed(lambda: subprocess.run(command, cwd=folder, check=True)) for _ in range(5))
    show("start Python and import hstar", f"{min(imports)[0]:.3f} s")

    tables = os.environ.get("HSTAR_TABLES") or folder / "tables"
    puzzle = hstar.puzzle("4x4", tables=tables, progress=False)
    store = hstar.open(folder / "hstar.db", broker="", tables=tables, progress=False)
    store.label("warm-up", puzzle, sample=100, seed=1)
    puzzle.solve(puzzle.sample(100, seed=1))

    boards = puzzle.sample(_ESTIMATED)
    for what, keywords in _ESTIMATES.items():
        puzzle.estimate(boards[:500_000], "pdb", **keywords)
        wall, processor = _timed(partial(puzzle.estimate, boards, "pdb", **keywords))
        rates = f"{_ESTIMATED / wall / 1e6:.2f} M/s, {_ESTIMATED / processor / 1e6:.2f} M/s a core"
        show(f"estimate 15-puzzles with pdb, {what}", rates)

    costs: list[float] = []
    for what, work in {
        "puzzle.solve": lambda: costs.extend(puzzle.solve(boards[:_SOLVED]).cost),
        "store.label": lambda: store.label("boards", puzzle, sample=_SOLVED),
    }.items():
        wall, processor = _timed(work)
        show(f"{what}, {_SOLVED:,} boards", f"{wall:.1f} s, {processor:.1f} s of processor time")
    assert costs == store.load("boards")["optimal_cost"].to_pylist()


def _timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds by the wall clock, and of processor time here and in the processes that it starts."""
    began, spent = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - began, sum(os.times()[:4]) - spent
