"""`hstar depths` on every published space of 4 to 100 million states. Smaller ones are tests."""

import json
import time
from collections import defaultdict
from pathlib import Path

from pipeline.search.domains.permutation.cubes import CUBE2, FACES, Facelets
from pipeline.search.domains.permutation.definition import QUARTER_TURN
from scripts.benchmarks import twsearch
from scripts.benchmarks.measuring import show
from scripts.benchmarks.reference import REFERENCE, rows_of
from scripts.lab.site import Site

LARGE = range(4_000_000, 100_000_001)


def run(folder: Path) -> None:
    with Site(folder) as site:
        for options, counts in published_counts(folder).items():
            if sum(counts) in LARGE:
                started = time.perf_counter()
                assert json.loads(site.run(f"depths --json {options}").out)["counts"] == counts
                what = f"{options.split('/')[-1].removeprefix('--puzzle ')}: {sum(counts):,} states"
                show(what, f"{time.perf_counter() - started:.1f} s, all counts match")


def published_counts(folder: Path) -> dict[str, list[int]]:
    """By the options that name each complete space."""
    files = {"cube3 corners": _corners(folder / "corners.tws")}
    counts = defaultdict(list)
    for row in rows_of("puzzle_depth_counts.csv"):
        name = row["puzzle"]
        puzzle = REFERENCE / name if name.endswith(".tws") else files.get(name, name)
        if name != "cube3":
            metric = f" --metric {row['metric']}" if row["metric"] else ""
            counts[f"--puzzle {puzzle}{metric}"].append(int(row["count"]))
    return counts


def _corners(path: Path) -> Path:
    every = {"corners": [*CUBE2.sets["corners"], *CUBE2.anchor]}
    cube = CUBE2._replace(sets=every, anchor=[], turned_faces=FACES)
    definition = Facelets(cube, QUARTER_TURN).definition
    clockwise = [number for number, move in enumerate(definition.moves) if move.name in FACES]
    return twsearch.write_puzzle(path, definition, clockwise)
