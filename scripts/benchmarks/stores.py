"""Stores of one and ten million labels in each database, and what a hundred million would take.

The labels are real, and made by `hstar label`. They are of uniform 3x4 boards, which have few
repeats and take 20 microseconds to solve. The larger store extends the smaller.
"""

import random
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from scripts.benchmarks.measuring import measure, show
from scripts.lab.servers import Postgres
from scripts.lab.site import Site

SIZES = 1_000_000, 10_000_000
BOARDS = "--puzzle 3x4 --workers 2"
LOOKUPS = 200

_EXTRAPOLATED = ("labelling, s", "disk, GB", "report, s")
# PostgreSQL sees to that by itself, within a minute of the first rows.
_IS_ANALYSED = """
    SELECT count(*) = 2 FROM pg_class WHERE relname IN ('instances', 'runs') AND reltuples > 1000
"""

Figures = dict[str, float]


def run(folder: Path, sizes: Sequence[int] = SIZES) -> None:
    with Site(folder) as site:
        _grow("SQLite", site, sizes, None)
    for file in folder.glob("hstar.db*"):
        file.unlink()
    with Postgres() as server, Site(folder, db=server.url(server.new_database())) as site:
        _grow("PostgreSQL", site, sizes, server)


def _grow(database: str, site: Site, sizes: Sequence[int], server: Postgres | None) -> None:
    site.run(f"label warm {BOARDS} --sample 100")
    site.run("report warm")
    seconds, server_seconds, found = 0.0, 0.0, []
    for size in sizes:
        before = server.cpu_seconds() if server else 0
        seconds += measure(site, f"label d {BOARDS} --sample {size} --extend").seconds
        figures = {"labelling, s": seconds, "disk, GB": _bytes(site) / 1e9}
        if server:
            site.wait_for(_IS_ANALYSED)
            server_seconds += server.cpu_seconds() - before
            figures["the server's processor time for a label, µs"] = 1e6 * server_seconds / size
        found.append(figures | _reading(site, size))
        _show(f"{database}, {size:,} labels", found[-1])
    *_, smaller, larger = found
    factor = sizes[-1] // sizes[-2]
    _show(f"{database}, {factor * sizes[-1]:,} by extrapolation", _next(smaller, larger, factor))


def _reading(site: Site, size: int) -> Figures:
    def command(line: str) -> float:
        return _seconds(lambda: site.run(line))

    lookups = [_lookup(site, number) for number in random.Random(size).sample(range(size), LOOKUPS)]
    return {
        "list, s": statistics.median(command("list") for _ in range(3)),
        "status, s": statistics.median(command("status") for _ in range(3)),
        "one state's label on an open connection, median ms": 1000 * statistics.median(lookups),
        f"the slowest of {LOOKUPS}, ms": 1000 * max(lookups),
        "report, s": command("report d"),
    }


def _lookup(site: Site, place: int) -> float:
    [(state, cost)] = site.rows(
        f"SELECT state, optimal_cost FROM labels WHERE dataset = 'd' AND number = {place + 1}"
    )
    started = time.perf_counter()
    rows = site.rows(f"SELECT optimal_cost, solution FROM labels WHERE state = '{state}'")
    seconds = time.perf_counter() - started
    assert {(found, len(solution)) for found, solution in rows} == {(cost, cost)}
    return seconds


def _bytes(site: Site) -> int:
    if site.database.is_server:
        return int(site.value("SELECT pg_database_size(current_database())"))
    return sum(file.stat().st_size for file in site.folder.glob("hstar.db*"))


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _next(smaller: Figures, larger: Figures, factor: int) -> Figures:
    """Each grows again as it did between the two stores, and at least as fast as the rows."""
    return {n: larger[n] * max(larger[n] / smaller[n], factor) for n in _EXTRAPOLATED}


def _show(title: str, figures: Figures) -> None:
    show(title, "")
    for name, figure in figures.items():
        show(f"  {name}", f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}")
