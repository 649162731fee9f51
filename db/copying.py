"""Rows on their way from one store to another, whichever kind of database each is.

The schema says which columns there are, so one that a later revision adds is copied too.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    DateTime,
    Double,
    Select,
    Table,
    cast,
    insert,
    inspect,
    literal,
    select,
)

from db import sqlite
from db.address import parse_address
from db.bulk import insert_columns, plain_rows, transposed
from db.engine import Database
from db.errors import StoreError
from db.migrate import _find_revision
from db.schema.base import Cost

Record = dict[str, Any]
Columns = Mapping[str, Sequence[Any]]

_PAGE = 10_000


class Origin:
    """A store of any revision, which is only read. What it lacks has today's defaults."""

    def __init__(self, address: str) -> None:
        place = parse_address(address)
        # The last writable connection to close would fold a log into the file. With no log, it
        # is a read-only one that would leave files behind.
        has_log = isinstance(place, Path) and sqlite.has_log(place)
        self._database = Database(address, read_only=has_log)
        self.name, self.file = self._database.name, self._database.file
        if self._database.is_missing_file:
            raise StoreError(f"there is no database {self.name}")
        self.is_empty = _find_revision(address, self._database) is None
        self._present: dict[str, set[str]] = {}

    def records(self, table: Table, *conditions: ColumnElement[bool]) -> list[Record]:
        with self._query(table, conditions) as (connection, query):
            if query is None:
                return []
            return list(map(_record, connection.execute(query).mappings()))

    def columns(
        self, table: Table, *conditions: ColumnElement[bool], most: int | None = None
    ) -> Columns:
        """In the order of the table's key. For tables of text and numbers."""
        with self._query(table, conditions) as (connection, query):
            rows = [] if query is None else plain_rows(connection, query.limit(most))
        return _columns(table, rows)

    def pages(self, table: Table, *conditions: ColumnElement[bool]) -> Iterator[Columns]:
        """The same, for any number of rows."""
        with self._query(table, conditions) as (connection, query):
            if query is not None:
                for rows in connection.execute(
                    query.execution_options(yield_per=_PAGE)
                ).partitions():
                    yield _columns(table, rows)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _query(
        self, table: Table, conditions: Sequence[ColumnElement[bool]]
    ) -> Iterator[tuple[Connection, Select[*tuple[Any, ...]] | None]]:
        with self._database.read() as connection:
            if table.name not in self._present:
                stored = inspect(connection)
                found = stored.get_columns(table.name) if stored.has_table(table.name) else []
                self._present[table.name] = {column["name"] for column in found}
            present = self._present[table.name]
            query = select(*(_portable(c) if c.name in present else _default(c) for c in table.c))
            query = query.where(*conditions).order_by(*table.primary_key)
            yield connection, query if present else None


def records(connection: Connection, table: Table, *conditions: ColumnElement[bool]) -> list[Record]:
    """Of this store, in the form in which an Origin gives its own."""
    query = select(*map(_portable, table.c)).where(*conditions).order_by(*table.primary_key)
    return list(map(_record, connection.execute(query).mappings()))


def add_records(connection: Connection, table: Table, added: Sequence[Record]) -> list[int]:
    """Under new ids, which it returns."""
    rows = [besides(record, "id") for record in added]
    statement = insert(table).returning(table.c.id, sort_by_parameter_order=True)
    return list(connection.scalars(statement, rows)) if rows else []


def add_columns(connection: Connection, table: Table, columns: Columns, **same: Any) -> None:
    """`same` has the values that all the rows take in place of their own."""
    if count := len(next(iter(columns.values()))):
        constant = {name: [value] * count for name, value in same.items()}
        insert_columns(connection, table, {**columns, **constant})


def besides(record: Record, *names: str) -> Record:
    return {name: value for name, value in record.items() if name not in names}


def _portable(column: Column[Any]) -> ColumnElement[Any]:
    return cast(column, Double).label(column.name) if column.type is Cost else column


def _default(column: Column[Any]) -> ColumnElement[Any]:
    default = getattr(column.server_default, "arg", None)
    return cast(literal(None) if default is None else default, column.type).label(column.name)


def _record(row: Mapping[Any, Any]) -> Record:
    return {name: _in_utc(v) if isinstance(v, datetime) else v for name, v in row.items()}


def _in_utc(moment: datetime) -> datetime:
    """SQLite keeps no zone, and PostgreSQL answers in the session's."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _columns(table: Table, rows: Sequence[Sequence[Any]]) -> Columns:
    assert not any(isinstance(column.type, DateTime) for column in table.c)
    values = transposed(rows) if rows else [[] for _ in table.c]
    return {
        column.name: _whole_where_possible(each) if column.type is Cost else each
        for column, each in zip(table.c, values, strict=True)
    }


def _whole_where_possible(costs: list[Any]) -> list[Any]:
    """Or PostgreSQL would keep 52 as 52.0."""
    plain = {cost: int(cost) if cost is not None and cost % 1 == 0 else cost for cost in set(costs)}
    return list(map(plain.__getitem__, costs))
