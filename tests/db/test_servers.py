"""Databases as other people run them."""

import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from db.errors import UnavailableError
from db.ledger import only
from pipeline.jobs import execute, solving
from pipeline.jobs.context import Context
from pipeline.settings import Settings
from scripts.lab.servers import PgBouncer, wait_until
from scripts.lab.site import Site

SOLVED = "SELECT count(*) FROM labels WHERE status = 'optimal'"
ASLEEP = "FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"


def test_an_old_sqlite_gets_one_line_and_no_file(bench, monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    result = bench.attempt("label d --puzzle 2x2 --all")
    assert (result.status, result.err.count("\n"), "needs 3.35" in result.err) == (2, 1, True)
    assert not (tmp_path / "hstar.db").exists()


def test_work_and_queries_pass_through_pgbouncer(bench, postgres, tmp_path):
    with PgBouncer(postgres) as pooler:
        url = pooler.url(postgres.new_database())
        with Site(tmp_path, db=url) as one, Site(tmp_path, db=url) as other:
            # Committed often enough for both clients to prepare it, under one name in one session.
            for site in (one, other) * 8:
                site.change("SELECT 2")
            assert one.value("SELECT count(*) FROM pg_prepared_statements") == 0
        assert "360 optimal" in bench.attempt("label d --puzzle 2x3 --all --workers 1", db=url).out
        assert bench.attempt("sql --format csv", SOLVED, db=url).out == "count\n360\n"


def test_a_database_made_under_lang_c_keeps_any_text(bench, postgres, redis):
    url = postgres.url(postgres.new_database(options="ENCODING SQL_ASCII TEMPLATE template0"))
    assert (
        bench.attempt("label Łódź --puzzle 2x2 --all --detach", db=url, broker=redis.url()).status
        == 0
    )
    assert "Łódź" in bench.attempt("list", db=url).out
    assert (
        bench.attempt("sql --format csv 'SELECT name FROM datasets'", db=url).out == "name\nŁódź\n"
    )


def test_a_failover_costs_neither_the_search_nor_an_attempt(
    bench, cluster, postgres, monkeypatch, caplog
):
    url = str(cluster.settings["db"])
    bench.attempt("label d --puzzle 2x2 --all --detach", **cluster.settings)
    name, searches = url.rpartition("/")[2], []

    def administer(statement):
        with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    class Interrupted(solving.Solving):
        def run(self, stop):
            searches.append(super().run(stop))
            administer(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
            administer(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                f"WHERE datname = '{name}'"
            )

    def promote():
        try:
            wait_until(lambda: "read-only" in caplog.text)
        finally:  # sessions that are open stay read-only, like those of a demoted server
            administer(f"ALTER DATABASE {name} RESET default_transaction_read_only")

    monkeypatch.setitem(execute.WORK, "solve", Interrupted)
    context = Context.of(Settings(url, tables=cluster.tables, lease=3), "test", 1)
    job = cluster.value("SELECT min(id) FROM jobs")
    with ThreadPoolExecutor() as pool:
        pool.submit(promote)
        assert execute.execute(context, only(job))
    context.database.close()
    assert cluster.rows(f"SELECT state, failures FROM jobs WHERE id = {job}") == [("done", 0)]
    assert (len(searches), cluster.value(SOLVED)) == (1, 1)


@pytest.mark.parametrize("state", ["25006", "25P03", "25P04"])
def test_errors_of_a_failover_mean_wait(postgres, tmp_path, state):
    with Site(tmp_path, db=postgres.url("postgres")) as site, pytest.raises(UnavailableError):
        site.change(f"DO $$ BEGIN RAISE SQLSTATE '{state}'; END $$")


def test_ctrl_c_ends_a_query_on_the_server_too(bench, cluster):
    bench.attempt("label d --puzzle 2x2 --all --detach", **cluster.settings)
    asleep = f"SELECT count(*) {ASLEEP}"
    query = cluster.start("sql 'SELECT pg_sleep(3600)'")
    cluster.wait_for(asleep)
    query.signal_group(signal.SIGINT)
    assert query.wait() == (130, "", "Stopped.\n")
    wait_until(lambda: cluster.value(asleep) == 0)


def test_a_connection_that_is_cut_during_a_query_gets_one_line(bench, cluster):
    bench.attempt("label d --puzzle 2x2 --all --detach", **cluster.settings)
    query = cluster.start("sql 'SELECT pg_sleep(3600)'")
    cluster.wait_for(f"SELECT pg_terminate_backend(pid) {ASLEEP}")
    result = query.wait()
    assert (result.status, result.err.count("\n")) == (3, 1), result.err
