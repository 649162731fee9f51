import psycopg
import pytest

from db.engine import Database
from db.errors import StoreError
from db.readonly import select_only

WRITES = [
    "DELETE FROM workers",
    "DROP TABLE runs",
    "CREATE TABLE x (a int)",
    "CREATE TEMPORARY TABLE x (a int)",
    "SELECT 1; DELETE FROM workers",
    "COMMIT; DELETE FROM workers",
    "WITH gone AS (DELETE FROM workers RETURNING 1) SELECT * FROM gone",
    "SELECT * INTO x FROM workers",
    "SELECT nextval('jobs_id_seq')",
    "SELECT set_config('transaction_read_only', 'off', false)",
    "SELECT lo_export(lo_create(0), '{folder}/made')",
    "COPY workers TO '{folder}/made'",
    "PRAGMA query_only = OFF",
    "ATTACH '{folder}/made' AS other",
    "VACUUM INTO '{folder}/made'",
    "",
]


def test_no_query_can_write(database, either_site, tmp_path):
    either_site.change(
        "INSERT INTO workers VALUES ('w', '0', 1, 'solve', true, '2000-01-01 00:00:00')"
    )
    for query in WRITES:
        with (
            pytest.raises(StoreError),
            select_only(database, query.format(folder=tmp_path)) as (_, rows),
        ):
            list(rows)
    assert not (tmp_path / "made").exists()
    with select_only(database, "SELECT name, '50% :x ?' AS odd FROM workers;") as (columns, rows):
        assert (columns, list(rows)) == (["name", "odd"], [("w", "50% :x ?")])


def select(database, query):
    with select_only(database, query) as (columns, rows):
        return columns, list(rows)


@pytest.mark.parametrize("either_site", ["sqlite"], indirect=True)
def test_sqlites_table_valued_functions_are_reads(database):
    assert select(database, "SELECT value FROM json_each('[1, 2]')")[1] == [(1,), (2,)]
    assert ("name",) in select(database, "SELECT name FROM pragma_table_info('datasets')")[1]
    with pytest.raises(StoreError):
        select(database, "UPDATE sqlite_master SET sql = '' RETURNING 1")


@pytest.fixture(params=["superuser", "member", "ordinary"])
def as_each_user(request, postgres):
    name = postgres.new_database()
    url = postgres.url(name)
    if request.param != "superuser":
        role = "IN ROLE hstar" if request.param == "member" else ""
        with psycopg.connect(url) as connection:
            connection.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{postgres.password}' {role}")
        url = url.replace("//hstar:", f"//{name}:")
    database = Database(url)
    yield database
    database.close()


@pytest.mark.parametrize("setting", ["'role', 'none'", "'role', 'hstar'"])
def test_a_query_cannot_take_a_superusers_rights(as_each_user, setting):
    reading = "query_to_xml('SELECT pg_read_file(''PG_VERSION'')', true, true, '')"
    for query in (
        f"SELECT set_config({setting}, true), {reading}",
        f"SELECT set_config('session_authorization', 'hstar', true), {reading}",
        # Only in a later batch of rows.
        f"SELECT CASE WHEN n > 6000 THEN set_config({setting}, true) || {reading} END "
        "FROM generate_series(1, 6001) n",
    ):
        with pytest.raises(StoreError, match=r"cannot set parameter|permission denied"):
            select(as_each_user, query)


def test_every_user_gets_the_same_rows_as_a_stream(as_each_user):
    query = "SELECT 1 AS a, 2.50::text AS a, ARRAY[1], '%s' AS \"b c\", pg_sleep(0), NULL"
    assert select(as_each_user, query) == (
        ["a", "a", "array", "b c", "pg_sleep", "?column?"],
        [(1, "2.50", [1], "%s", "", None)],
    )
    with select_only(as_each_user, "SELECT generate_series(1, 1e15::bigint)") as (_, rows):
        assert sum(next(rows)[0] for _ in range(12_000)) == 12_000 * 12_001 // 2
    assert select(as_each_user, "SELECT 'ab'::char(2), B'101', true")[1] == [("ab", "101", True)]
    for several in ("SELECT 1; SELECT 2", "SELECT 1; COMMIT"):
        with pytest.raises(StoreError):
            select(as_each_user, several)
