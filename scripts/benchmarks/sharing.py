"""Whole iterations of one hard 24-puzzle, with one worker and with two."""

from pathlib import Path

from scripts.benchmarks.measuring import measure, show
from scripts.benchmarks.solving import FOLDER
from scripts.lab.site import Site

BOARD = "--puzzle 5x5 --sample 1 --seed 11"
BOUND = 107
"""Minutes of work, so that the seconds of starting up count for little."""


def run(folder: Path) -> None:
    with Site(folder, tables=FOLDER.path) as site:
        measure(site, f"label warm {BOARD} --max-cost {BOUND - 4} --db warm.db")
        one, two = (
            measure(site, f"label d {BOARD} --max-cost {BOUND} --workers {n} --db {n}.db").seconds
            for n in (1, 2)
        )
        status = site.run("sql 'SELECT status FROM labels' --format csv --db 2.db").out
    assert "limit" in status, "the board was solved, so its last iteration was not whole"
    show("from start to exit", f"{one:.1f} s, {two:.1f} s: {one / two:.2f}x")
