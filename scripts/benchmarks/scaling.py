"""More workers, Celery against the local pool, more boards, and what PostgreSQL can bear."""

import multiprocessing
import os
import time
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection

from db import ledger
from db.ledger import Scope, Span
from pipeline.jobs import execute
from pipeline.jobs.context import Context, Work
from pipeline.search.control import StopFlag
from pipeline.settings import Settings
from scripts.benchmarks.measuring import measure, show
from scripts.lab.servers import Postgres, Redis
from scripts.lab.site import Site

BOARDS, EASY_BOARDS = 100_000, 500_000
LEDGER_WORKERS, LEDGER_JOBS, WAIT_SECONDS = 32, 6000, 0.01


def run(folder: Path) -> None:
    with Postgres() as postgres, Redis() as redis, Site(folder) as site:
        for shape in ("4x4", "3x4"):  # with enough boards for every kernel and the largest tables
            site.run(f"label warm-{shape} --puzzle {shape} --sample 40000")
        line = f"label d --puzzle 4x4 --sample {BOARDS}"
        one = measure(site, f"{line} --workers 1 --db one.db").seconds
        two = measure(site, f"{line} --workers 2 --db two.db").seconds
        show(
            f"{BOARDS:,} 15-puzzles, one worker and two",
            f"{one:.1f} s, {two:.1f} s: {one / two:.2f}x",
        )

        urls = {"db": postgres.url(postgres.new_database()), "broker": redis.url()}
        worker = site.worker("--concurrency 2", **urls)
        celery, cost = _with_cost(postgres, site, line, BOARDS, **urls)
        worker.process.terminate()
        show("the same on Celery and PostgreSQL", f"{celery:.1f} s: {celery / two - 1:+.0%}")
        show("  PostgreSQL's processor time, with that for watching", cost)

        # Search is so quick on 3x4 that the producer and the store are most of the work.
        for size in (100_000, 1_000_000):
            took = measure(site, f"label d --puzzle 3x4 --sample {size} --workers 2 --db {size}.db")
            show(
                f"{size:,} 3x4 boards",
                f"{size / took.seconds:,.0f} rows/s, {took.megabytes:.0f} MB",
            )
        url = postgres.url(postgres.new_database())
        site.run("label warm --puzzle 3x4 --sample 100", db=url)
        line = f"label d --puzzle 3x4 --sample {EASY_BOARDS} --workers 2"
        seconds, cost = _with_cost(postgres, site, line, EASY_BOARDS, db=url)
        show(f"{EASY_BOARDS:,} on PostgreSQL", f"{EASY_BOARDS / seconds:,.0f} rows/s")
        show("  PostgreSQL's processor time", cost)
        _ledger(folder, postgres)


def _with_cost(
    postgres: Postgres, site: Site, line: str, labels: int, **settings: str
) -> tuple[float, str]:
    """Its seconds, and what all of the server's processes spent for each label meanwhile."""
    before = postgres.cpu_seconds()
    seconds = measure(site, line, (), **settings).seconds
    return seconds, f"{1e6 * (postgres.cpu_seconds() - before) / labels:.1f} µs a label"


class _Waiting(Work):
    def run(self, stop: StopFlag) -> None:
        time.sleep(WAIT_SECONDS)

    def save(self, *, still_running: bool) -> Callable[[Connection], None]:
        return lambda connection: ledger.finish(connection, self._job)


def _drain(url: str) -> None:
    execute.WORK["solve"] = _Waiting
    context = Context.of(Settings(db=url), str(os.getpid()), 1)
    while execute.execute(context, Scope((1,))):
        pass


def _ledger(folder: Path, postgres: Postgres) -> None:
    url = postgres.url(postgres.new_database())
    with Site(folder, db=url) as site:
        site.run("label d --puzzle 2x2 --all")
        with site.database.write() as connection:
            ledger.add_solves(connection, 1, [Span(1, 1, 0)] * LEDGER_JOBS)
        site.change("ANALYZE")
        site.database.close()
        before = postgres.cpu_seconds()
        with multiprocessing.get_context("fork").Pool(LEDGER_WORKERS) as pool:
            pool.map(_drain, [url] * LEDGER_WORKERS, chunksize=1)
        span = "extract(epoch FROM max(finished_at) - min(started_at))"
        [(count, seconds)] = site.rows(
            f"SELECT count(finished_at), {span} FROM jobs WHERE size = 0"
        )
        assert count == LEDGER_JOBS
        each = 1000 * (postgres.cpu_seconds() - before) / count
    figure = f"{count / seconds:.0f} jobs/s, {each:.1f} ms of PostgreSQL's CPU each"
    show(f"{LEDGER_WORKERS} workers on jobs that only wait", figure)
