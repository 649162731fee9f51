"""Pattern databases in SQL: what each should be, and which work needs it."""

from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from db import transfers
from db.bulk import insert_if_absent
from db.ledger import PROTOCOL
from db.records import fetch, fetch_one
from db.schema.work import experiment_tables, jobs, pattern_databases

_TABLES = select(pattern_databases, jobs.c.state).join(jobs).order_by(pattern_databases.c.id)


class ListedTable(NamedTuple):
    id: int
    name: str
    entries: int
    bytes: int | None
    """The size of its file. None before its build, and after its removal."""
    sha256: str | None
    header: str | None
    """JSON, from which a worker can build a table that its name does not describe."""
    state: str
    """The state of its build job."""


def find_table(connection: Connection, name: str) -> ListedTable | None:
    return fetch_one(connection, ListedTable, _TABLES.where(pattern_databases.c.name == name))


def table_by_id(connection: Connection, table_id: int) -> ListedTable:
    return fetch(connection, ListedTable, _TABLES.where(pattern_databases.c.id == table_id))[0]


def all_tables(connection: Connection) -> list[ListedTable]:
    return fetch(connection, ListedTable, _TABLES)


def unanswered(connection: Connection) -> list[ListedTable]:
    """The tables that some host asks for, and none is sending."""
    wanted = pattern_databases.c.id.in_(transfers.UNANSWERED)
    return fetch(connection, ListedTable, _TABLES.where(wanted))


def request_table(
    connection: Connection, name: str, header: str, format_version: int, entries: int
) -> int:
    """Make sure that the table is listed and has a build job. Returns its id."""
    sizes = {"format_version": format_version, "entries": entries}
    insert_if_absent(connection, pattern_databases, name=name, header=header, **sizes)
    query = select(pattern_databases.c.id).where(pattern_databases.c.name == name)
    table_id: int = connection.execute(query).scalar_one()
    insert_if_absent(connection, jobs, kind="build", protocol=PROTOCOL, table_id=table_id)
    if table_by_id(connection, table_id).bytes is None:
        request_again(connection, table_id)  # it was removed
    return table_id


def request_again(connection: Connection, table_id: int) -> None:
    finished = jobs.c.table_id == table_id, jobs.c.state == "done"
    connection.execute(update(jobs).where(*finished).values(state="queued", failures=0))


def link(connection: Connection, experiment_id: int, table_id: int) -> None:
    insert_if_absent(connection, experiment_tables, experiment_id=experiment_id, table_id=table_id)


def record_file(connection: Connection, table_id: int, size: int, sha256: str) -> None:
    table = update(pattern_databases).where(pattern_databases.c.id == table_id)
    connection.execute(table.values(bytes=size, sha256=sha256))


def remove_table(connection: Connection, table_id: int) -> None:
    """Drop the table's bytes. Its checksum stays for as long as runs cite it."""
    transfers.drop_parts(connection, table_id)
    table = update(pattern_databases).where(pattern_databases.c.id == table_id)
    connection.execute(table.values(bytes=None))
    unused = pattern_databases.c.id.not_in(select(experiment_tables.c.table_id))
    connection.execute(delete(pattern_databases).where(pattern_databases.c.id == table_id, unused))
