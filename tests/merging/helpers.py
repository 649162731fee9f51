import contextlib
from itertools import count
from unittest import mock

from db.engine import Database
from db.schema import REVISION, views
from scripts.lab.site import Site

OF_ONE_RUN = {"seconds", "job_id"}
IDS = {"job_id", "dataset_id", "check_id"}


class Killed(BaseException):
    pass


@contextlib.contextmanager
def killed_at(transaction):
    """End the command just before that write commits. Yields a list that says whether it did."""
    write, calls, was_killed = Database.write, count(1), []

    @contextlib.contextmanager
    def doomed(*arguments, **keywords):
        with write(*arguments, **keywords) as connection:
            yield connection
            if next(calls) >= transaction:
                was_killed.append(True)
                raise Killed

    with mock.patch.object(Database, "write", doomed), contextlib.suppress(Killed):
        yield was_killed


def beside(bench, name):
    return Site(bench.folder, db=bench.folder / name)


def rows_of(site, table, leaving=(), where="true"):
    with site.database.read() as connection:
        rows = connection.exec_driver_sql(f"SELECT * FROM {table} WHERE {where}").mappings().all()
    site.database.close()
    return [{name: row[name] for name in row if name not in leaving} for row in rows]


def dataset_in(site, leaving=frozenset(), name="d"):
    """All that does not depend on when and where it was labelled."""
    [dataset] = rows_of(site, "datasets", {"created_at"}, f"name = '{name}'")
    instances = rows_of(site, "instances", {"dataset_id"}, f"dataset_id = {dataset.pop('id')}")
    labels = rows_of(site, "labels", OF_ONE_RUN | leaving, f"dataset = '{name}'")
    return dataset, *(sorted(rows, key=lambda row: row["number"]) for rows in (instances, labels))


def every_view(site):
    """With numbers and moments in one form for both databases."""

    def plain(name, value):
        if name == "created_at":
            return str(value).replace("+00:00", "").ljust(26, "0")
        return value if value is None or isinstance(value, str) else round(float(value), 9)

    return {
        view: sorted(
            ([plain(*item) for item in row.items()] for row in rows_of(site, view, IDS)), key=repr
        )
        for view in views.definitions("sqlite", REVISION)
    }
