"""The general solver on one core, tables included, beside twsearch if TWSEARCH is set."""

import re
from pathlib import Path
from typing import cast

from pipeline.search.domains.options import ProblemOptions
from pipeline.search.domains.permutation.domain import PermutationDomain
from pipeline.search.domains.registry import make_domain
from scripts.benchmarks import twsearch
from scripts.benchmarks.measuring import ONE_CORE, Measured, measure, show
from scripts.lab.site import Site

SAMPLES = {"lo44.tws": 20, "Christophers_jewel.tws": 3}
"""Puzzles that come with twsearch, and how many states of each."""


def run(folder: Path) -> None:
    with Site(folder / "warm") as site:
        site.run("label warm --puzzle topspin-12-4 --sample 5 --workers 1")
        site.run("depths --puzzle pancake-10")
        ours = measure(site, "depths --puzzle pancake-11", ONE_CORE)
    theirs = twsearch.run(_as_file("pancake-11", folder), "-g")[1] if twsearch.CHECKOUT else None
    _compare("depths of pancake-11", ours, theirs)
    _label("topspin-16-4", 100, folder)
    for name, states in SAMPLES.items() if twsearch.CHECKOUT else ():
        _label(str(Path(twsearch.CHECKOUT or "", "samples", "main", name)), states, folder)


def _label(puzzle: str, states: int, folder: Path) -> None:
    """Both start with no tables, and must find the same costs."""
    with Site(folder / Path(puzzle).stem) as site:
        ours = measure(site, f"label d --puzzle {puzzle} --sample {states} --workers 1", ONE_CORE)
        solutions = [row[0] for row in site.rows("SELECT solution FROM labels ORDER BY number")]
    theirs, domain, is_file = None, _domain(puzzle), puzzle.endswith(".tws")
    if twsearch.CHECKOUT:
        space = domain.space
        names = space.moves if is_file else list(map(twsearch.name_of, range(len(space.moves))))
        scrambles = [space.opposites[space.read_moves(each)[::-1]] for each in solutions]
        lines = [" ".join(names[move] for move in each) for each in scrambles]
        out, theirs = twsearch.run(
            Path(puzzle) if is_file else _as_file(puzzle, folder), "-s", lines
        )
        assert re.findall(r"max depth (\d+)", out) == [str(len(each)) for each in scrambles]
    _compare(f"{states} of {Path(puzzle).name}, {domain.space.size:.1e} states", ours, theirs)


def _compare(what: str, ours: Measured, theirs: Measured | None) -> None:
    show(what, f"{ours.seconds:.1f} s, {ours.megabytes:,.0f} MB")
    if theirs:
        ratio = theirs.seconds / ours.seconds
        show("  twsearch", f"{theirs.seconds:.1f} s, {theirs.megabytes:,.0f} MB: {ratio:.1f}x")


def _as_file(puzzle: str, folder: Path) -> Path:
    definition = _domain(puzzle).definition
    return twsearch.write_puzzle(folder / f"{puzzle}.tws", definition, range(len(definition.moves)))


def _domain(puzzle: str) -> PermutationDomain:
    return cast(PermutationDomain, make_domain(ProblemOptions(puzzle)))
