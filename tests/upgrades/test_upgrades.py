"""What release 0.1.0 stored opens whole, and its unfinished work can be finished."""

import gzip
import json
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg
import pyarrow.parquet as pq
import pytest
from sqlalchemy import inspect

from db import migrate, presence
from db.errors import StoreError, UnavailableError
from db.migrate import open_database
from db.schema import REVISION
from scripts.lab.disk import read_only
from tests import oracle
from tests.privileges import needs_root

RELEASE = Path(__file__).with_name("0.1.0")
REVISION_NOW = "SELECT version_num FROM alembic_version"
A_WORKER = "INSERT INTO workers VALUES ('{}', '0.1.0', 2, 'solve', false, '2999-01-01 00:00:00')"
HARD_BOARD = "0 3 2 1 8 7 6 5 4 11 10 9"


def unpacked(name):
    return gzip.decompress((RELEASE / f"{name}.gz").read_bytes())


def restore(site):
    address = str(site.settings["db"])
    if site.database.is_server:
        with psycopg.connect(address) as connection:
            connection.execute(unpacked("stopped.sql"))
    else:
        Path(address).write_bytes(unpacked("stopped.db"))
    return address


@pytest.fixture
def address(either_site):
    return restore(either_site)


def released_columns(site):
    with site.database.read() as connection:
        stored = inspect(connection)
        names = {*stored.get_table_names(), *stored.get_view_names()} - {"alembic_version"}
        return {name: [column["name"] for column in stored.get_columns(name)] for name in names}


def contents(site, columns):
    def rows(name):
        listed = ", ".join(f'"{column}"' for column in columns[name])
        return sorted(site.rows(f"SELECT {listed} FROM {name}"), key=key_of)

    return {name: rows(name) for name in columns}


def key_of(row):
    return [
        str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell) for cell in row
    ]


def assert_upgrade_keeps_everything(site, address):
    columns = released_columns(site)
    before = contents(site, columns)
    assert {name for name, rows in before.items() if not rows} <= {
        *("workers", "pattern_database_parts", "check_tables")
    }
    open_database(address).close()
    assert site.value(REVISION_NOW) != "0001"
    after = contents(site, columns)
    changed = sorted(name for name in columns if after[name] != before[name])
    assert not changed, f"these changed: {changed}"


@pytest.fixture
def one_more_revision(tmp_path, monkeypatch):
    def add(*statements):
        scripts = shutil.copytree(Path(migrate.__file__).with_name("migrations"), tmp_path / "more")
        (scripts / "versions" / "trial.py").write_text(
            "import sqlalchemy as sa\nfrom alembic import op\n"
            f"revision, down_revision = '0999', '{REVISION}'\n"
            "def upgrade():\n" + "".join(f"    {statement}\n" for statement in statements)
        )
        monkeypatch.setattr(migrate, "SCRIPTS", str(scripts))

    return add


def test_an_upgrade_keeps_every_released_column(either_site, address):
    assert_upgrade_keeps_everything(either_site, address)
    assert either_site.value(REVISION_NOW) == REVISION


def test_that_comparison_fails_if_a_migration_drops_rows(
    either_site, address, one_more_revision, monkeypatch
):
    one_more_revision("op.execute('DELETE FROM runs WHERE number = 40')")
    monkeypatch.setattr(migrate, "_row_counts", lambda _: {})
    with pytest.raises(AssertionError, match=r"changed: .*'runs'"):
        assert_upgrade_keeps_everything(either_site, address)


@pytest.mark.parametrize(
    ("statement", "message"),
    [("DELETE FROM runs WHERE number = 40", "lost rows of runs"), ("SELECT nothing_", "nothing_")],
)
def test_a_faulty_migration_changes_nothing(
    either_site, address, one_more_revision, statement, message
):
    one_more_revision(
        "op.execute(\"UPDATE datasets SET notes = 'x'\")", f"op.execute({statement!r})"
    )
    columns = released_columns(either_site)
    before = contents(either_site, columns)
    with pytest.raises(StoreError, match=message):
        open_database(address)
    assert either_site.value(REVISION_NOW) == "0001"
    assert released_columns(either_site) == columns
    assert contents(either_site, columns) == before


def test_rebuilding_a_table_on_sqlite_keeps_the_rows_that_refer_to_it(site, one_more_revision):
    one_more_revision(
        "op.execute('PRAGMA legacy_alter_table = ON')",
        "with op.batch_alter_table('datasets', recreate='always') as batch:",
        "    batch.add_column(sa.Column('extra', sa.Text()))",
    )
    assert_upgrade_keeps_everything(site, restore(site))


def test_released_experiments_are_shown_and_removed_without_their_digests(bench):
    restore(bench.site)
    assert "astar net.py:h" in [row["experiment"] for row in bench.report("six")["coverage"]]
    bench.run("remove six --heuristic net.py:h --yes")
    report = bench.report("six")
    assert (len(report["coverage"]), len(report["verdicts"])) == (3, 2)


def test_users_own_views_and_tables_survive(either_site, address):
    either_site.change("CREATE VIEW mine AS SELECT cost FROM results")
    either_site.change("CREATE TABLE my_notes AS SELECT 1 AS a")
    open_database(address).close()
    assert either_site.value("SELECT count(*) FROM mine, my_notes") > 100


@pytest.mark.parametrize(
    "sign_of_life",
    [
        A_WORKER.format("far:7:ab"),
        "UPDATE jobs SET state = 'running', worker = 'far:7:ab', version = '0.1.0', "
        "lease_until = '2999-01-01 00:00:00' WHERE id = (SELECT max(id) FROM jobs)",
    ],
)
def test_no_upgrade_runs_under_live_workers(either_site, address, sign_of_life):
    either_site.change(sign_of_life)
    with pytest.raises(UnavailableError, match=r"stop the workers far:7:ab \(hstar 0.1.0\)"):
        open_database(address)
    assert either_site.value(REVISION_NOW) == "0001"


def test_a_worker_that_was_just_killed_here_holds_nothing_up(site, monkeypatch):
    address, ended = restore(site), subprocess.Popen(["true"])
    ended.wait()
    site.change(A_WORKER.format(f"{socket.gethostname()}:{ended.pid}:ab"))
    monkeypatch.setattr(presence, "LONGEST_SILENCE_SECONDS", 0)
    open_database(address).close()
    assert site.value(REVISION_NOW) == REVISION


def test_released_work_is_finished_with_released_tables(either_site, address):
    site = either_site
    site.tables.mkdir()
    for table in RELEASE.glob("*.pdb"):
        shutil.copy(table, site.tables)
    for name in ("pancakes.py", "net.py"):
        shutil.copy(RELEASE / f"{name}.txt", site.folder / name)
    written = {table: table.stat().st_mtime_ns for table in site.tables.iterdir()}
    done = set(site.rows("SELECT id, epoch FROM jobs WHERE state = 'done'"))

    site.run("resume --plugin pancakes.py --workers 1")
    for query, rows in json.loads(unpacked("finished.json")).items():
        found = [[float(c) if hasattr(c, "is_finite") else c for c in r] for r in site.rows(query)]
        assert sorted(found, key=key_of) == sorted(rows, key=key_of)
    assert done < set(site.rows("SELECT id, epoch FROM jobs"))
    solution = site.value(f"SELECT solution FROM labels WHERE state = '{HARD_BOARD}'")
    assert oracle.replay(oracle.board_of(HARD_BOARD), 4, solution) == (*range(1, 12), 0)

    site.run(
        "label limited --puzzle 3x4 --sample 6 --workers 1",
        *(f"--tiles={tiles}" for tiles in ("1-3", "4-6", "7-9", "10-11")),
    )
    assert site.rows("SELECT DISTINCT status FROM labels WHERE dataset = 'limited'") == [
        ("optimal",)
    ]
    assert {table: table.stat().st_mtime_ns for table in written} == written


@needs_root
@pytest.mark.parametrize("is_upgraded", [False, True])
def test_a_store_in_a_read_only_folder_can_be_read(bench, is_upgraded):
    address = restore(bench.site)
    if is_upgraded:
        open_database(address).close()
    (archive := bench.folder / "archive").mkdir()
    store = shutil.copy(address, archive)
    with read_only(archive):
        assert "stacks" in bench.run("list --db", store)
        assert "queued" in bench.run("status --db", store)
        query = "SELECT round(avg(cost / optimal_cost - suboptimality), 9) AS gap FROM results"
        assert json.loads(bench.run("sql --format json --db", store, query)) == [{"gap": 0}]
        report = json.loads(bench.run("report six --json --db", store))
        assert len(report["coverage"]) == 4
        assert len(report["verdicts"]) == 3
        bench.run("export six six.parquet --db", store)
        assert len(pq.read_table(bench.folder / "six.parquet")) == 40
        with pytest.raises(StoreError, match="is read-only"):
            bench.run("remove six --yes --db", store)


@needs_root
@pytest.mark.parametrize("endings", [["", "-wal"], ["", "-wal", "-shm"]])
def test_rows_still_in_the_log_are_read_from_a_read_only_folder(site, endings):
    address = restore(site)
    (archive := site.folder / "archive").mkdir()
    with closing(sqlite3.connect(address, isolation_level=None)) as connection:
        connection.execute("UPDATE datasets SET notes = 'late'")
        for ending in endings:
            shutil.copy(address + ending, archive)
    with read_only(archive), closing(open_database(str(archive / "hstar.db"))) as database:
        with database.read() as connection:
            notes = connection.exec_driver_sql("SELECT DISTINCT notes FROM datasets").all()
        assert notes == [("late",)]
