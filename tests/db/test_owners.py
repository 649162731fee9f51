"""No row outlives its owner, though PostgreSQL has no foreign key for the largest tables."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select

from db import catalog
from db.bulk import insert_columns
from db.errors import StoreError
from db.schema import metadata
from db.schema.base import OWNED_IN_BULK

ROWS = {
    "instances": {"number": 99, "state": "1 2 3 0", "bucket": 0},
    "runs": {"number": 99, "job_id": 1, "status": "limit", "expanded": 0, "generated": 0},
    "check_estimates": {"first_position": 0, "number": 99},
    "check_predictions": {"file": 0, "state_key": b"99", "value": 1.0},
}
ROWS["runs"]["seconds"] = 0.0


@pytest.fixture
def checked(either_bench):
    for name in ("gone", "kept"):
        either_bench.run(f"label {name} --puzzle 2x2 --all")
        either_bench.check(name, "manhattan")
    return either_bench


def add_row(connection, name, owner):
    [key] = (table := metadata.tables[name]).foreign_keys
    row = ROWS[name] | {key.parent.name: owner}
    insert_columns(connection, table, {column: [value] for column, value in row.items()})


def owners(site):
    with site.database.read() as connection:
        keys = (key.parent for n in OWNED_IN_BULK for key in metadata.tables[n].foreign_keys)
        return [connection.scalars(select(func.distinct(key))).all() for key in keys]


def test_removal_leaves_nothing_and_nothing_can_be_added_afterwards(checked):
    database = checked.site.database
    with database.write() as connection:
        for owner in (1, 2):
            add_row(connection, "check_predictions", owner)
    assert list(map(sorted, owners(checked.site))) == [[1, 2]] * len(OWNED_IN_BULK)
    checked.run("remove gone --yes")
    for name in OWNED_IN_BULK:
        refusal = pytest.raises(StoreError, match=r"were removed|FOREIGN KEY")
        with refusal, database.write() as connection:
            add_row(connection, name, 1)
    assert owners(checked.site) == [[2]] * len(OWNED_IN_BULK)


@pytest.mark.parametrize("either_site", ["postgresql"], indirect=True)
def test_a_removal_waits_for_rows_that_are_being_stored_and_takes_them_too(checked):
    site = checked.site

    def remove():
        with site.database.write() as connection:
            catalog.remove_dataset(connection, 1)

    with ThreadPoolExecutor(1) as pool:
        with site.database.write() as connection:
            add_row(connection, "runs", 1)
            removal = pool.submit(remove)
            site.wait_for(
                "SELECT count(*) FROM pg_stat_activity "
                "WHERE datname = current_database() AND wait_event_type = 'Lock'",
                seconds=20,
            )
        removal.result()
    assert site.rows("SELECT DISTINCT experiment_id FROM runs") == [(2,)]
