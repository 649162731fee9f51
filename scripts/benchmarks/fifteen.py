"""The 15-puzzle on one core: labelling beside the baseline."""

from pathlib import Path

from pipeline.search.domains.tiles.domain import TileDomain
from scripts.benchmarks import baseline, reads
from scripts.benchmarks.measuring import ONE_CORE, measure, show
from scripts.benchmarks.solving import FOLDER, default_heuristic, default_set
from scripts.lab.site import Site

BOARDS, MANY_BOARDS = 40_000, 1_000_000
"""The baseline solves only the few, which are the first of the many."""
PUZZLE = "--puzzle 4x4 --goal blank-first --workers 1"


def run(folder: Path) -> None:
    with Site(folder, tables=FOLDER.path) as site:
        site.run(f"label warm {PUZZLE} --sample {BOARDS}")  # compiles all that these need
        few = _label(site, BOARDS)
        rows = site.rows(f"SELECT state, optimal_cost FROM labels WHERE dataset = 'd{BOARDS}'")
        states = [state for state, _ in rows]
        theirs = baseline.search(4, states, folder)
        assert [line.cost for line in theirs] == [cost for _, cost in rows]
        rate = BOARDS / sum(line.seconds for line in theirs)
        nodes = sum(line.generated for line in theirs) / BOARDS
        show("baseline, search alone", f"{rate:,.0f} boards/s, {nodes:,.0f} nodes each")
        many = _label(site, MANY_BOARDS)
    show("the two ratios", f"{few / rate:.2f}x, {many / rate:.2f}x")
    domain = TileDomain("4x4", "blank-first")
    size = sum(table.needs().disk for table in default_set(domain).every)
    reads.compare(default_heuristic(domain.tiles), states[:10_000], size)


def _label(site: Site, boards: int) -> float:
    """Returns the boards a second."""
    seconds, megabytes = measure(site, f"label d{boards} {PUZZLE} --sample {boards}", ONE_CORE)
    query = f"SELECT avg(generated), sum(seconds) FROM labels WHERE dataset = 'd{boards}'"
    [(nodes, searching)] = site.rows(query)
    figure = f"{boards / seconds:,.0f} boards/s, {nodes:,.0f} nodes each, {megabytes:.0f} MB"
    show(f"hstar label, {boards:,} boards, start to exit", figure)
    show("  outside the search", f"{1 - searching / seconds:.0%}")
    return boards / seconds
