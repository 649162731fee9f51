"""Whole iterations of one hard 24-puzzle, with one worker and with two."""

from pathlib import Path

from scripts.benchmarks.measuring import measure, show
from scripts.benchmarks.reference import rows_of
from scripts.benchmarks.solving import FOLDER
from scripts.lab.site import Site

BOARD = 39
"""Of Korf and Felner's. It takes minutes, so that the seconds of starting up count for little."""


def run(folder: Path) -> None:
    if not (rows := rows_of("korf_felner50.csv")):
        return
    (folder / "board.txt").write_text(rows[BOARD - 1]["board"])
    bound = int(rows[BOARD - 1]["optimal_length"]) - 2
    line = "label d --puzzle 5x5 --goal blank-first --from board.txt --max-cost"
    with Site(folder, tables=FOLDER.path) as site:
        measure(site, f"{line} {bound - 6} --db warm.db")
        one, two = (
            measure(site, f"{line} {bound} --workers {n} --db {n}.db").seconds for n in (1, 2)
        )
    show(f"board {BOARD} up to {bound} moves", f"{one:.1f} s, {two:.1f} s: {one / two:.2f}x")
