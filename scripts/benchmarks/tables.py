"""Building tables, beside `pdb plan`, and beside the program that GENPDB names, if it is set."""

import json
import os
import subprocess
import time
from pathlib import Path

from pipeline.search.control import StopFlag
from pipeline.search.domains.tiles.patterns.pattern import Pattern
from pipeline.tables.capacity import START_SECONDS
from pipeline.tables.folder import TableFolder
from scripts.benchmarks.measuring import ONE_CORE, measure, show
from scripts.lab.site import Site

SIX_TILES = Pattern(5, 5, 0, (1, 2, 5, 6, 7, 12))
PLANNED = [
    ("4x4", "8-15", 1),
    ("3x6", "1,2,6,7,8,12,13", 1),
    ("2x10", "1-3,10-13", 1),
    ("2x8", "4-7,12-15", 2),
    ("4x5", "1,5,6,10,11,15,16", 2),
    ("4x6", "4,5,10,11,16,17,23", 1),
    ("5x5", "12,17-19,22-24", 1),
    ("5x5", "1,2,5-7,10,11", 2),
]


def run(folder: Path) -> None:
    _, one, two = (_build(folder / str(n), threads) for n, threads in enumerate((2, 1, 2)))
    show("6 tiles of 5x5, on one core and two", f"{one:.2f} s, {two:.2f} s: {one / two:.2f}x")
    if genpdb := os.environ.get("GENPDB"):
        tiles, started = ",".join(map(str, (0, *SIX_TILES.homes))), time.perf_counter()
        subprocess.run([*ONE_CORE, genpdb, "-q", "-t", tiles, "-f", folder / "theirs"], check=True)
        theirs = time.perf_counter() - started
        show("genpdb on one core", f"{theirs:.1f} s: {theirs / one:.1f}x")

    with Site(folder) as site:
        for shape, tiles, cores in PLANNED:
            table = f"--puzzle {shape} --goal blank-first --tiles {tiles} --workers {cores}"
            [plan] = json.loads(site.run(f"pdb plan --json {table}").out)
            real = measure(site, f"pdb build {table}")
            planned = (
                f"{START_SECONDS + plan['seconds']:.0f} s, {plan['build_memory'] / 1e6:,.0f} MB"
            )
            show(
                f"{shape} {tiles}: {plan['entries'] / 1e9:.2f} G entries, cores: {cores}",
                f"{real.seconds:.0f} s, {real.megabytes:,.0f} MB; planned {planned}",
            )


def _build(folder: Path, threads: int) -> float:
    started = time.perf_counter()
    TableFolder(folder, threads).obtain(SIX_TILES, StopFlag(), lambda _: None)
    return time.perf_counter() - started
