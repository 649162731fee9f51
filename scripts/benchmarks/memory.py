"""The host's memory with one worker and with two, and what sharing a table costs in time."""

import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from pipeline.search.arrays import Array
from pipeline.search.control import StopFlag
from pipeline.search.domains.registry import table_named
from pipeline.tables.folder import TableFolder
from scripts.benchmarks.measuring import measure, show
from scripts.lab.site import Site

NAME, TABLE = "hanoi-15-discs", "--puzzle hanoi-15 --tiles 1-15"
"""It takes a gigabyte and solves the puzzle outright, so the searches store next to nothing."""
READS, ROUNDS = 10_000_000, 7


def run(folder: Path) -> None:
    with Site(folder) as site:
        measure(site, f"pdb build {TABLE}")
        measure(site, f"label warm {TABLE} --sample 10")
        for workers in (1, 2):
            total, table = _peak(
                site, f"label d{workers} {TABLE} --sample 50000 --workers {workers}"
            )
            figure = f"{total / 1e6:,.0f} MB, of which the table {table / 1e6:,.0f} MB"
            show(f"all processes of `label --workers {workers}`", figure)

    spec = table_named(NAME, None)
    assert spec
    loaded = []
    for which in ("into memory, and checked", "that is in memory already"):
        started = time.perf_counter()
        loaded.append(TableFolder(site.tables).obtain(spec, StopFlag(), print).array)
        show(f"loading a table {which}", f"{time.perf_counter() - started:.3f} s")

    places = np.random.default_rng(0).integers(len(loaded[1]), size=READS)
    timers = [_timer(table, places) for table in (loaded[1], loaded[1].copy())]
    rounds = [[timer() for timer in timers] for _ in range(ROUNDS)]
    shared, own = (READS / statistics.median(each) / 1e6 for each in zip(*rounds, strict=True))
    show("random reads of the shared copy, and of a private one", f"{shared:.0f}, {own:.0f} M/s")


def _peak(site: Site, line: str) -> tuple[int, int]:
    """In bytes. A page that several processes map is divided among them, and so counts once."""
    command, peak = site.start(line), (0, 0)
    while command.is_alive:
        with suppress(psutil.Error):
            processes = psutil.Process(command.process.pid), *command.children()
            maps = [each for process in processes for each in process.memory_maps()]
            tables = [each for each in maps if "hstar-table" in each.path]
            # A process that begins to map the table while it is counted would count pages twice.
            if len({each.rss for each in tables}) == 1 and len(tables) == len(processes) - 1:
                peak = max(peak, (sum(each.pss for each in maps), sum(each.pss for each in tables)))
        time.sleep(0.2)
    assert command.wait().status == 0, command.err
    return peak


def _timer(table: Array, places: Array) -> Callable[[], float]:
    def seconds() -> float:
        started = time.thread_time()
        table.take(places)
        return time.thread_time() - started

    return seconds
