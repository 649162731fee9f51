import pytest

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
