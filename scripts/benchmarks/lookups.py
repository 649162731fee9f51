"""The 15-puzzle's tables outside the tuned solver. Times are processor time, after compiling."""

import time
from pathlib import Path

from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.histograms import histogram_of
from scripts.benchmarks.measuring import measure, show
from scripts.benchmarks.solving import FOLDER, default_set, loaded
from scripts.lab.site import Site

SEARCHED, ESTIMATED = 500, 1_000_000


def run(folder: Path) -> None:
    with Site(folder, tables=FOLDER.path) as site:
        measure(site, f"label d --puzzle 4x4 --sample {SEARCHED}")
        for algorithm in ("idastar", "astar"):
            measure(site, f"run d --algorithm {algorithm} --heuristic pdb --workers 1")
            runs = f"FROM results WHERE algorithm = '{algorithm}' AND cost = optimal_cost"
            [(count, rate)] = site.rows(f"SELECT count(*), sum(generated) / sum(seconds) {runs}")
            assert count == SEARCHED
            show(f"{algorithm} with pdb in `run`, {count} boards", f"{rate / 1e6:.1f} M nodes/s")

    domain = TileDomain("4x4")
    chosen, boards = default_set(domain), domain.space.sample(0, 0, ESTIMATED)
    loaded(domain, chosen).estimates(boards[:1])
    tables, started = loaded(domain, chosen), time.thread_time()
    tables.estimates(boards[:1])
    show("the first estimate after loading", f"{time.thread_time() - started:.2f} s")
    for what, read in (("estimates", tables.estimates), ("table by table", tables.per_table)):
        started = time.thread_time()
        read(boards)
        show(what, f"{ESTIMATED / (time.thread_time() - started) / 1e6:.2f} M boards/s")

    for table in chosen.own:
        array, started = FOLDER.load(table).array, time.thread_time()
        mean = histogram_of(table, array).mean
        figures = f"{time.thread_time() - started:.1f} s, mean {mean:.3f}"
        show(f"the histogram of {table.needs().entries:,} entries", figures)
