"""The Towers of Hanoi with 16 discs, on one core: by search, and from a table of all the discs."""

from pathlib import Path

from scripts.benchmarks.measuring import ONE_CORE, measure, show
from scripts.lab.site import Site

STATES = {"3-16": 20, "2-16": 500, "1-16": 100_000}
"""For each largest group of discs. The last table needs 6 GB to build."""


def run(folder: Path) -> None:
    with Site(folder) as site:
        site.run("label warm --puzzle hanoi-8 --sample 10 --workers 1")
        for group, states in STATES.items():
            puzzle = f"--puzzle hanoi-16 --tiles {group} --workers 1"
            seconds, megabytes = measure(site, f"pdb build {puzzle}", ONE_CORE)
            show(
                f"build and verify the table of discs {group}",
                f"{seconds:.1f} s, {megabytes:,.0f} MB",
            )
            seconds, megabytes = measure(
                site, f"label d{group} {puzzle} --sample {states}", ONE_CORE
            )
            show(
                f"label {states:,} states with it",
                f"{states / seconds:,.1f} states/s, {megabytes:,.0f} MB",
            )
        # The datasets begin with the same states, so each table checks the others.
        query = (
            "SELECT state FROM labels GROUP BY state HAVING min(optimal_cost) < max(optimal_cost)"
        )
        assert not site.rows(query)
