"""Uniform states of TopSpin with 20 tokens, on one core."""

from pathlib import Path

from scripts.benchmarks.measuring import measure, show
from scripts.lab.site import Site

PUZZLE, STATES = "--puzzle topspin-20-4 --tiles 1-7 --workers 1", 3


def run(folder: Path) -> None:
    with Site(folder) as site:
        site.run("label warm --puzzle topspin-12-4 --sample 5 --workers 1")
        seconds, megabytes = measure(site, f"pdb build {PUZZLE}")
        show("build and verify the table of 7 tokens", f"{seconds:.0f} s, {megabytes:,.0f} MB")
        measure(site, f"label d {PUZZLE} --sample {STATES}")
        query = "SELECT optimal_cost, generated, seconds FROM labels WHERE dataset = 'd'"
        for cost, nodes, seconds in site.rows(query):
            show(f"a state of {cost} moves", f"{seconds:.0f} s, {nodes / 1e6:,.0f} M nodes")
