"""Load a graph of a million edges and a 4,000 by 4,000 matrix, and find one route in each."""

import os
import sys
from pathlib import Path
from subprocess import DEVNULL, Popen

import numpy as np

from scripts.benchmarks.measuring import show

_EDGES, _SIDE = 1_000_000, 4000


def run(folder: Path) -> None:
    random = np.random.default_rng(0)
    (small := folder / "warm-up.csv").write_text("1,2,3\n")
    _solve(small)

    places = _EDGES // 4
    sources = np.arange(_EDGES) // 4
    targets = (sources + 1 + np.arange(_EDGES) % 4 * random.integers(1, 500, _EDGES)) % places
    edges = np.column_stack([sources + 1, targets + 1, random.integers(100, 100_000, _EDGES) / 100])
    for name, row, header in (
        ("edges.csv", "%d,%d,%.2f", "from,to,cost"),
        ("edges.gr", "a %d %d %d", f"p sp {places} {_EDGES}"),
        ("networkx.edgelist", "%d %d {'weight': %.2f}", ""),
    ):
        np.savetxt(folder / name, edges, row, header=header, comments="")
        show(f"{_EDGES:,} edges among {places:,} places: {name}", _solve(folder / name))

    ends = np.sort(random.integers(1, _EDGES + 1, (_EDGES, 2)))
    ends[0] = 1, 2
    np.savetxt(folder / "sparse.csv", ends, "%d,%d,1", header="from,to,cost", comments="")
    show(f"{_EDGES:,} edges among {len(np.unique(ends)):,} places", _solve(folder / "sparse.csv"))

    costs = np.triu(random.integers(1, 10_000, (_SIDE, _SIDE), np.int32), 1)
    names = np.arange(1, _SIDE + 1, dtype=np.int32)
    header = ",".join(["", *map(str, names)])
    matrix = np.column_stack([names, costs + costs.T])
    np.savetxt(folder / "matrix.csv", matrix, "%d", ",", header=header, comments="")
    show(f"a full matrix of {_SIDE:,} places", _solve(folder / "matrix.csv"))


def _solve(graph: Path) -> str:
    """The kernel's own account of the process, since watching it would miss a brief peak."""
    line = [sys.executable, "-m", "pipeline", "solve", "1 -> 2", "--graph", str(graph)]
    with Popen(line, stdout=DEVNULL, stderr=DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, line
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss * 1024 / 1e6:,.0f} MB"
