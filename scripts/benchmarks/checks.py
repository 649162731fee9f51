"""Checks and reports, with one worker: a million labels, and all 240 million 3x4 boards."""

from pathlib import Path

from scripts.benchmarks.measuring import show, show_command
from scripts.lab.site import Site

LABELS = 1_000_000


def run(folder: Path) -> None:
    with Site(folder) as site:
        # These compile the kernels and build the tables.
        site.run("label warm --puzzle 3x4 --sample 10")
        site.run("check warm")
        site.run("check --puzzle 2x3 --all")
        site.run("report warm --html warm.html")
        site.run(f"label d --puzzle 3x4 --sample {LABELS}")

        show_command(site, f"check every built-in on {LABELS:,} labels", "check d --workers 1")
        show_command(site, f"report on {LABELS:,} labels, as a page", "report d --html d.html")
        show("the page", f"{(folder / 'd.html').stat().st_size / 1e6:.2f} MB")
        show_command(
            site, "check every built-in on all of 3x4", "check --puzzle 3x4 --all --workers 1"
        )

        verdicts = site.rows("SELECT DISTINCT verdict, states FROM verdicts ORDER BY states")
        assert verdicts[-2:] == [("no violation", LABELS), ("proved", 239_500_800)], verdicts
