"""The cube's 7.7 GB table on two workers: killed halfway, resumed, and used for published cubes."""

import signal
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from scripts.benchmarks.measuring import measure, show
from scripts.benchmarks.reference import rows_of
from scripts.lab import cube
from scripts.lab.servers import wait_until
from scripts.lab.site import Site

LARGE = "--puzzle cube3 --tiles 7.7GB --workers 2"
UNIFORM, EACH = 40, 20


def run(folder: Path) -> None:
    with Site(folder) as site:
        _build_with_a_kill(site)
        _uniform_cubes(site)
        _published(site, "Korf's ten", rows_of("cubes/korf10_half_turn.csv"), LARGE)
        rows = rows_of("cubes/chen500_half_turn.csv")
        by_length = ([row for row in rows if row["length"] == str(n)] for n in range(15, 19))
        rows = [row for each in by_length for row in each[:EACH]]
        _published(site, f"{EACH} of Chen's of each length from 15 to 18", rows, LARGE)

        quarters = "--puzzle cube3 --metric quarter-turn --tiles 2.6GB --workers 2"
        seconds = measure(site, f"pdb build {quarters}").seconds
        show("the 2.6 GB table for quarter turns", f"{seconds:.0f} s")
        rows = rows_of("cubes/deepcubea100_quarter_turn.csv")[:EACH]
        _published(site, f"{EACH} of DeepCubeA's, in quarter turns", rows, quarters)


def _build_with_a_kill(site: Site) -> None:
    started, build = time.perf_counter(), site.start(f"pdb build {LARGE}")
    wait_until(lambda: site.value("SELECT max(progress) >= 0.5 FROM jobs"), 3600)
    build.signal_group(signal.SIGKILL)
    build.wait()
    assert list(site.tables.glob("*.checkpoint"))
    show("built until it was killed, halfway", f"{time.perf_counter() - started:.0f} s")
    seconds, megabytes = measure(site, f"pdb build {LARGE}")
    show("resumed, verified and written", f"{seconds:.0f} s, {megabytes:,.0f} MB")


def _uniform_cubes(site: Site) -> None:
    free = least = psutil.virtual_memory().available
    started, command = time.perf_counter(), site.start(f"label uniform {LARGE} --sample {UNIFORM}")
    while command.is_alive:
        least = min(least, psutil.virtual_memory().available)
        time.sleep(0.2)
    seconds = time.perf_counter() - started
    assert command.wait().status == 0
    assert site.value("SELECT count(DISTINCT pid) FROM jobs WHERE kind = 'solve'") == 2
    show(f"{UNIFORM} uniform cubes", f"{seconds:.0f} s: {3600 * UNIFORM / seconds:,.0f} an hour")
    show("the host's memory grew by", f"{(free - least) / 1e9:.1f} GB")


def _published(site: Site, what: str, rows: Sequence[dict[str, str]], options: str) -> None:
    if not rows:
        return
    name, metric = (
        f"set{len(site.started)}",
        "quarter-turn" if "quarter" in options else "half-turn",
    )
    (site.folder / "cubes.txt").write_text("\n".join(row["scramble"] for row in rows))
    seconds = measure(site, f"label {name} {options} --from cubes.txt").seconds
    query = f"SELECT optimal_cost, solution FROM labels WHERE dataset = '{name}' ORDER BY number"
    for row, (cost, solution) in zip(rows, site.rows(query), strict=True):
        assert cost == cube.cost(solution, metric) == int(row["length"])
        assert cube.turned(cube.SOLVED, f"{row['scramble']} {solution}") == cube.SOLVED
    show(f"{what}, as published", f"{seconds:.0f} s")
