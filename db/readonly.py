"""Run a user's query so that the database itself refuses any write."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from db import aggregates
from db.engine import Database
from db.errors import StoreError, first_line

Rows = Iterator[tuple[Any, ...]]

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_PRAGMA,  # whatever one sets ends with the connection
}
_HINT = "; `hstar sql` is read-only and runs one SELECT"


@contextmanager
def select_only(database: Database, query: str) -> Iterator[tuple[list[str], Rows]]:
    """The query's column names, and its rows as a stream."""
    with (_on_postgresql if database.is_server else _on_sqlite)(database, query) as (names, rows):
        if not names:
            raise StoreError(f"the query is empty{_HINT}")
        yield names, rows


@contextmanager
def _on_sqlite(database: Database, query: str) -> Iterator[tuple[list[str], Rows]]:
    with database.read(), closing(database.connect_to_file(read_only=True)) as connection:
        refusals = aggregates.add_to(connection)
        connection.set_authorizer(_authorise)
        # Entering Python now and then lets Ctrl-C end a long query.
        connection.set_progress_handler(lambda: 0, 100_000)
        try:
            yield _result(connection.execute(aggregates.for_sqlite(query)))
        except sqlite3.Error as error:
            if "user-defined aggregate" in str(error):
                raise StoreError(f"SQL: {refusals[0] if refusals else 'interrupted'}") from None
            wrote = "authoriz" in str(error) or "modif" in str(error)
            raise StoreError(f"SQL: {first_line(error)}{_HINT if wrote else ''}") from None


def _authorise(action: int, subject: str | None, *_: str | None) -> int:
    """A read-only file alone would still allow ATTACH and VACUUM INTO, which create others."""
    # SQLite asks this when it sets up a function such as json_each, though it writes nothing.
    declares_function = (action, subject) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
    return sqlite3.SQLITE_OK if action in _READING or declares_function else sqlite3.SQLITE_DENY


@contextmanager
def _on_postgresql(database: Database, query: str) -> Iterator[tuple[list[str], Rows]]:
    import psycopg

    from db import confinement

    with database.read() as connection:  # never committed
        driver: Any = connection.connection.driver_connection
        try:
            if confinement.can_become_superuser(driver):
                yield confinement.select(driver, query)
                return
            driver.execute("SET TRANSACTION READ ONLY")
            # A server-side cursor streams, and takes exactly one SELECT.
            with driver.cursor(name="hstar_sql") as cursor:
                cursor.itersize = 5000
                yield _result(cursor.execute(query))
        except psycopg.Error as error:
            if driver.broken:
                raise
            is_select = query.lstrip().lower().startswith("select")
            raise StoreError(f"SQL: {first_line(error)}{'' if is_select else _HINT}") from None


def _result(cursor: Any) -> tuple[list[str], Rows]:
    return [column[0] for column in cursor.description or ()], iter(cursor)
