"""Run a user's query so that the database itself refuses any write."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from db.engine import Database
from db.errors import StoreError, first_line

Rows = Iterator[tuple[Any, ...]]

_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
}
_HINT = "; `hstar sql` is read-only and runs one SELECT"


@contextmanager
def select_only(database: Database, query: str) -> Iterator[tuple[list[str], Rows]]:
    """The query's column names, and its rows as a stream."""
    with (_on_postgresql if database.is_server else _on_sqlite)(database, query) as cursor:
        if cursor.description is None:
            raise StoreError(f"the query is empty{_HINT}")
        yield [column[0] for column in cursor.description], iter(cursor)


@contextmanager
def _on_sqlite(database: Database, query: str) -> Iterator[Any]:
    with database.read(), closing(database.connect_to_file(read_only=True)) as connection:
        # A read-only file alone would still allow ATTACH and VACUUM INTO, which create others.
        connection.set_authorizer(
            lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
        )
        # Entering Python now and then lets Ctrl-C end a long query.
        connection.set_progress_handler(lambda: 0, 100_000)
        try:
            yield connection.execute(query)
        except sqlite3.Error as error:
            wrote = "authoriz" in str(error) or "modif" in str(error)
            raise StoreError(f"SQL: {first_line(error)}{_HINT if wrote else ''}") from None


@contextmanager
def _on_postgresql(database: Database, query: str) -> Iterator[Any]:
    import psycopg

    with database.read() as connection:  # never committed
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")
        # A superuser's SELECT could otherwise write files on the server.
        connection.exec_driver_sql(
            "SELECT set_config('role', 'pg_read_all_data', true) "
            "WHERE current_setting('is_superuser') = 'on'"
        )
        # A server-side cursor streams, and takes exactly one SELECT.
        driver: Any = connection.connection.driver_connection
        with driver.cursor(name="hstar_sql") as cursor:
            cursor.itersize = 5000
            try:
                yield cursor.execute(query)
            except psycopg.Error as error:
                if driver.broken:
                    raise
                is_select = query.lstrip().lower().startswith("select")
                raise StoreError(f"SQL: {first_line(error)}{'' if is_select else _HINT}") from None
