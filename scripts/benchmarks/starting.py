"""Fixed costs: what a command spends outside its search, and on its first use."""

import os
import resource
import shlex
import time
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

from scripts.benchmarks.measuring import ONE_CORE, measure, show
from scripts.benchmarks.solving import FOLDER
from scripts.lab.site import Site

EASY_BOARD = "2 8 7 11/5 0 4 15/13 9 14 3/1 10 6 12"
BOARDS = 40_000
TWENTY_FOUR = "--puzzle 5x5 --sample 2 --max-cost 90"
"""It loads every table, and ends after a few iterations."""
FIRST_USE = (
    "label demo --puzzle 4x4 --sample 10000",
    f"solve {shlex.quote(EASY_BOARD)}",
    "check demo --heuristic manhattan --heuristic linear-conflict",
    "run demo --algorithm greedy --heuristic manhattan --heuristic linear-conflict",
    "report demo --html demo.html",
    "export demo demo.parquet",
)


def run(folder: Path) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    solve, fifteen = f"solve {shlex.quote(EASY_BOARD)}", "--puzzle 4x4 --workers 1 --sample"
    with Site(folder, tables=FOLDER.path) as site:
        for line in (f"label warm {fifteen} {BOARDS}", f"label warm-24 {TWENTY_FOUR}", solve):
            site.run(line)
        show("hstar list", _outside_search(site, "list"))
        show("solve, an easy 15-puzzle", _outside_search(site, solve))
        show("label, 24-puzzles", _outside_search(site, f"label d24 {TWENTY_FOUR}"))
        line = f"label d15 {fifteen} {BOARDS}"
        show(f"label, {BOARDS:,} 15-puzzles on one core", _outside_search(site, line, ONE_CORE))
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(folder / "kernels")):
        cold, warm = (_first_use(folder / name) for name in ("cold", "warm"))
    for line, *seconds in zip(FIRST_USE, cold, warm, strict=True):
        show(
            f"{line.split()[0]}, with nothing compiled and again",
            "{:.1f} s, {:.1f} s".format(*seconds),
        )


def _first_use(folder: Path) -> list[float]:
    """With no tables yet."""
    with Site(folder) as site:
        return [measure(site, line).seconds for line in FIRST_USE]


def _outside_search(site: Site, line: str, prefix: Sequence[str] = ()) -> str:
    before = _clocks(site)
    site.run(line, prefix=prefix)
    wall, processor, search = (b - a for a, b in zip(before, _clocks(site), strict=True))
    return f"{wall - search:.2f} s, or {processor - search:.2f} s of processor time"


def _clocks(site: Site) -> tuple[float, float, float]:
    """The wall's, the processor time of the commands and their pools, and that of their runs."""
    search = site.value("SELECT sum(seconds) FROM runs")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), used.ru_utime + used.ru_stime, search
