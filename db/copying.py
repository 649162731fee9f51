"""Rows on their way from one store to another, whichever kind of database each is.

The schema says which columns there are, so one that a later revision adds is copied too.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Double,
    Table,
    cast,
    false,
    insert,
    inspect,
    literal,
    or_,
    select,
)

from db.bulk import plain_rows, transposed
from db.engine import Database
from db.errors import StoreError
from db.migrate import find_revision
from db.schema.base import Cost
from db.storing import Columns

Record = dict[str, Any]

_PAGE = 10_000


class Origin:
    """A store of any revision, which is only read. What it lacks has today's defaults."""

    def __init__(self, address: str) -> None:
        self._database = Database.leaving_no_trace(address)
        self.name, self.file = self._database.name, self._database.file
        if self._database.is_missing_file:
            raise StoreError(f"there is no database {self.name}")
        self.is_empty = find_revision(address) is None
        self._present: dict[str, set[str]] = {}
        self._empty: dict[str, set[str]] = {}

    def records(self, table: Table, *conditions: ColumnElement[bool]) -> list[Record]:
        if not (chosen := self._selectable(table)):
            return []
        query = select(*chosen.values()).where(*conditions).order_by(*table.primary_key)
        with self._database.read() as connection:
            return list(map(_record, connection.execute(query).mappings()))

    def columns(
        self, table: Table, *conditions: ColumnElement[bool], most: int | None = None
    ) -> Columns:
        """The rows of a table of text and numbers, in the order of its key.

        A null is as slow to fetch as a value, and half of all columns hold nothing else. So for
        the columns that were empty last time, this only asks whether they still are.
        """
        every, empty = self._selectable(table), self._empty.pop(table.name, set())
        chosen = {name: each for name, each in every.items() if name not in empty}
        has_more = or_(false(), *(every[name].is_not(None) for name in empty))
        query = select(*chosen.values(), has_more).where(*conditions).order_by(*table.primary_key)
        with self._database.read() as connection:
            rows = plain_rows(connection, query.limit(most))
        *values, flags = transposed(rows) if rows else [[] for _ in query.selected_columns]
        if any(flags):
            return self.columns(table, *conditions, most=most)
        found = dict.fromkeys(empty, [None] * len(rows)) | dict(zip(chosen, values, strict=True))
        self._empty[table.name] = {n for n, v in found.items() if rows and v.count(None) == len(v)}
        costs = [c.name for c in table.c if c.type is Cost and self._database.is_server]
        return found | {name: _whole_where_possible(found[name]) for name in costs}

    def pages(self, table: Table, *conditions: ColumnElement[bool]) -> Iterator[Columns]:
        """Any number of rows of a table that has no moments and no costs."""
        chosen = self._selectable(table)
        query = select(*chosen.values()).where(*conditions).execution_options(yield_per=_PAGE)
        with self._database.read() as connection:
            for rows in connection.execute(query).partitions():
                yield dict(zip(chosen, transposed(rows), strict=True))

    def close(self) -> None:
        self._database.close()

    def _selectable(self, table: Table) -> dict[str, ColumnElement[Any]]:
        """What to select for each of today's columns. Nothing, if the store lacks the table."""
        if table.name not in self._present:
            with self._database.read() as connection:
                stored = inspect(connection)
                found = stored.get_columns(table.name) if stored.has_table(table.name) else []
            self._present[table.name] = {column["name"] for column in found}
        present, is_server = self._present[table.name], self._database.is_server
        return {
            c.name: _portable(c, is_server) if c.name in present else _default(c)
            for c in table.c
            if present
        }


def records(connection: Connection, table: Table, *conditions: ColumnElement[bool]) -> list[Record]:
    """Rows of this store, in the form in which an Origin gives its own."""
    query = select(table).where(*conditions).order_by(*table.primary_key)
    return list(map(_record, connection.execute(query).mappings()))


def add_records(connection: Connection, table: Table, added: Sequence[Record]) -> list[int]:
    """Insert them under new ids, and return those."""
    rows = [besides(record, "id") for record in added]
    statement = insert(table).returning(table.c.id, sort_by_parameter_order=True)
    return list(connection.scalars(statement, rows)) if rows else []


def besides(record: Record, *names: str) -> Record:
    return {name: value for name, value in record.items() if name not in names}


def _portable(column: Column[Any], is_server: bool) -> ColumnElement[Any]:
    """SQLite cannot take the decimals that PostgreSQL would give."""
    return cast(column, Double).label(column.name) if is_server and column.type is Cost else column


def _default(column: Column[Any]) -> ColumnElement[Any]:
    default = getattr(column.server_default, "arg", None)
    return cast(literal(None) if default is None else default, column.type).label(column.name)


def _record(row: Mapping[Any, Any]) -> Record:
    return {name: _in_utc(v) if isinstance(v, datetime) else v for name, v in row.items()}


def _in_utc(moment: datetime) -> datetime:
    """SQLite keeps no zone, and PostgreSQL answers in the session's."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _whole_where_possible(costs: list[Any]) -> list[Any]:
    """Whole costs as integers, or PostgreSQL would keep 52 as 52.0."""
    plain = {cost: int(cost) if cost is not None and cost % 1 == 0 else cost for cost in set(costs)}
    return list(map(plain.__getitem__, costs))
