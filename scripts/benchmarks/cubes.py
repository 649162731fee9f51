"""Rubik's cube with the 2.6 GB table on one core, beside nxopt if NXOPT is set.

NXOPT names the program nxopt31 of rokicki/cube20src, whose table has the same size. It takes
so long that it builds its table on the second core while hstar works on the first, and then solves
a uniform cube on each.
"""

import os
import re
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.search.control import Limits
from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.registry import make_domain
from pipeline.search.outcome import solve_each
from pipeline.search.tables import PDB
from pipeline.tables.folder import TableFolder
from scripts.benchmarks import reads
from scripts.benchmarks.measuring import ONE_CORE, measure, show
from scripts.benchmarks.reference import rows_of
from scripts.lab import cube
from scripts.lab.site import Site

NXOPT = os.environ.get("NXOPT")
TABLE, UNIFORM = "2.6GB", 30
PUZZLE = f"--puzzle cube3 --tiles {TABLE} --workers 1"


class Report(NamedTuple):
    seconds: float
    search_seconds: float
    nodes: int
    lengths: list[int]


def run(folder: Path) -> None:
    with Site(folder) as site, ThreadPoolExecutor() as pool:
        their_build = pool.submit(_nxopt, folder, [], cores="1") if NXOPT else None
        seconds = measure(site, f"pdb build {PUZZLE}", ONE_CORE).seconds
        uniform = measure(site, f"label uniform {PUZZLE} --sample {UNIFORM}", ONE_CORE).seconds
        show("the table, built, verified and written", f"{seconds:.0f} s")
        if their_build:
            theirs = their_build.result().seconds
            show("  nxopt", f"{theirs:.0f} s: {theirs / seconds:.2f}x")
        _whole_iterations(site)
        _compare_uniform_cubes(site, uniform)


def _whole_iterations(site: Site) -> None:
    rows = rows_of("cubes/chen500_half_turn.csv")
    if not (scrambles := [row["scramble"] for row in rows if row["length"] == "17"][:16]):
        return
    domain = make_domain(ProblemOptions("cube3"))
    tables = domain.pattern_databases().named([TABLE], completed=False)
    loaded = TableFolder(site.tables).loaded(domain, tables, lambda *_: None)
    solver: Any = domain.labellers["idastar", PDB](loaded, False)
    outcomes = solve_each(solver, list(map(domain.parse_state, scrambles)), Limits(max_cost=16))
    assert {outcome.lower_bound for outcome in outcomes} == {17}
    seconds, nodes = (
        sum(each.seconds for each in outcomes),
        sum(each.generated for each in outcomes),
    )
    show(
        "16 cubes of 17 moves, to the end of depth 16",
        f"{seconds:.1f} s, {nodes / 1e6:.0f} M nodes",
    )
    if NXOPT:
        theirs = _nxopt(site.folder, scrambles, "-x", "16")
        figure = f"{theirs.search_seconds:.1f} s, {theirs.nodes / 1e6:.0f} M nodes"
        show("  nxopt", f"{figure}: {theirs.search_seconds / seconds:.2f}x")
    show("reads a node", f"{solver.work.reads[0] / nodes:.2f}")
    reads.show_rate(solver.work.reads[0] / seconds, tables.own[0].needs().disk)


def _compare_uniform_cubes(site: Site, seconds: float) -> None:
    """hstar's whole command, against nxopt's searches alone."""
    rows = site.rows("SELECT solution, generated FROM labels ORDER BY number")
    nodes = sum(row[1] for row in rows) / UNIFORM
    show(
        f"the mean of {UNIFORM} uniform cubes",
        f"{seconds / UNIFORM:.1f} s, {nodes / 1e6:.0f} M nodes",
    )
    if NXOPT:
        scrambles = [cube.undoing(solution) for solution, _ in rows]
        theirs = _nxopt(site.folder, scrambles, "-t", "2", cores="0,1")
        assert theirs.lengths == [len(solution.split()) for solution, _ in rows]
        figure = (
            f"{theirs.search_seconds / UNIFORM:.1f} s, {theirs.nodes / UNIFORM / 1e6:.0f} M nodes"
        )
        show("  nxopt", f"{figure}: {theirs.search_seconds / seconds:.2f}x")


def _nxopt(folder: Path, scrambles: Sequence[str], *options: str, cores: str = "0") -> Report:
    """It builds its table in `folder`, unless that has one."""
    lines = (" ".join(m[0] + str(cube.QUARTERS[m[1:]]) for m in each.split()) for each in scrambles)
    command, started = [*ONE_CORE[:-1], cores, str(NXOPT), *options, "-"], time.perf_counter()
    text = "".join(f"{line}\n" for line in lines)
    out = subprocess.check_output(command, input=text, cwd=folder, text=True)
    efforts = re.findall(r"evals (\d+) time (\S+)", out)
    assert len(efforts) == len(scrambles), out
    return Report(
        time.perf_counter() - started,
        sum(float(seconds) for _, seconds in efforts),
        sum(int(nodes) for nodes, _ in efforts),
        list(map(int, re.findall(r"Solved \d+ in (\d+)", out))),
    )
