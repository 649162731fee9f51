"""Pancakes on one core: labelling beside the baseline, then taller stacks and burnt ones."""

import subprocess
from pathlib import Path

from scripts.benchmarks.measuring import ONE_CORE, measure, show
from scripts.lab.site import Site

STACKS = 10_000
OTHERS = {"pancake-60": 500, "pancake-100": 5, "burnt-pancake-16": 2000}


def run(folder: Path) -> None:
    with Site(folder) as site:
        site.run("label warm --puzzle pancake-40 --sample 10 --workers 1")
        ours = _label(site, "pancake-40", STACKS)
        rows = site.rows("SELECT state, optimal_cost FROM labels WHERE dataset = 'pancake-40'")
        costs, theirs = _baseline([state for state, _ in rows], folder)
        assert costs == [cost for _, cost in rows]
        show("baseline on the same stacks, search alone", f"{STACKS / theirs:,.0f} stacks/s")
        show("ratio", f"{theirs / ours:.2f}x")
        for puzzle, stacks in OTHERS.items():
            _label(site, puzzle, stacks)


def _label(site: Site, puzzle: str, stacks: int) -> float:
    line = f"label {puzzle} --puzzle {puzzle} --sample {stacks} --workers 1"
    seconds = measure(site, line, ONE_CORE).seconds
    show(f"hstar label, {stacks:,} of {puzzle}, start to exit", f"{stacks / seconds:,.2f} stacks/s")
    return seconds


def _baseline(stacks: list[str], folder: Path) -> tuple[list[int], float]:
    """The costs that `pancakes.c` finds, and its processor seconds."""
    program, source = folder / "pancakes", Path(__file__).with_name("pancakes.c")
    subprocess.run(["cc", "-O3", source, "-o", program], check=True)
    printed = subprocess.check_output([*ONE_CORE, program], input="\n".join(stacks), text=True)
    *costs, seconds = printed.split()
    return list(map(int, costs)), float(seconds)
