"""The 15-puzzle on one core: building its tables, and labelling beside the baseline."""

from pathlib import Path

from scripts.benchmarks import baseline
from scripts.benchmarks.measuring import ONE_CORE, measure, show
from scripts.lab.site import Site

BOARDS = 40_000
PUZZLE = "--puzzle 4x4 --goal blank-first --tiles 1-7 --tiles 8-15 --workers 1"


def run(folder: Path) -> None:
    with Site(folder) as site:
        site.run("label warm --puzzle 3x4 --sample 10 --db warm.db")
        build = measure(site, f"pdb build {PUZZLE}", ONE_CORE, tables=folder / "fresh")
        show(
            "7-8 tables built, verified and written",
            f"{build.seconds:.1f} s, {build.megabytes:,.0f} MB",
        )
        site.run(f"label warm {PUZZLE} --sample 10", tables=folder / "fresh")
        ours = measure(
            site, f"label d {PUZZLE} --sample {BOARDS}", ONE_CORE, tables=folder / "fresh"
        )
        rows = site.rows("SELECT state, optimal_cost, generated FROM labels WHERE dataset = 'd'")
    theirs = baseline.search(4, [state for state, _, _ in rows], folder)
    assert [line.cost for line in theirs] == [cost for _, cost, _ in rows]
    seconds = sum(line.seconds for line in theirs)
    nodes = sum(line.generated for line in theirs) / BOARDS, sum(row[2] for row in rows) / BOARDS
    show("baseline, search alone", f"{BOARDS / seconds:,.0f} boards/s, {nodes[0]:,.0f} nodes each")
    show(
        f"hstar label, {BOARDS:,} boards, start to exit",
        f"{BOARDS / ours.seconds:,.0f} boards/s, {nodes[1]:,.0f} nodes each",
    )
    show(
        "ratio, and the worker's memory", f"{seconds / ours.seconds:.2f}x, {ours.megabytes:.0f} MB"
    )
