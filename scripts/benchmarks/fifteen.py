"""The 15-puzzle on one core: labelling beside the baseline."""

from pathlib import Path

from pipeline.search.domains.tiles.domain import TileDomain
from scripts.benchmarks import baseline, reads
from scripts.benchmarks.measuring import ONE_CORE, measure, show
from scripts.benchmarks.solving import FOLDER, default_heuristic, default_set
from scripts.lab.site import Site

BOARDS = 40_000
PUZZLE = "--puzzle 4x4 --goal blank-first --workers 1"


def run(folder: Path) -> None:
    with Site(folder, tables=FOLDER.path) as site:
        site.run(f"label warm {PUZZLE} --sample 3000")  # enough to compile the planner too
        ours = measure(site, f"label d {PUZZLE} --sample {BOARDS}", ONE_CORE)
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
    domain = TileDomain("4x4", "blank-first")
    size = sum(table.needs().disk for table in default_set(domain).every)
    reads.compare(default_heuristic(domain.tiles), [state for state, _, _ in rows[:10_000]], size)
