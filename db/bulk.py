"""Insert many rows by each database's fastest path."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Table


def insert_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """`rows` hold every column in order, as Python values: SQLite stores NumPy's as blobs."""
    if rows:
        insert_columns(
            connection, table, dict(zip(table.columns.keys(), transposed(rows), strict=True))
        )


def insert_columns(
    connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]]
) -> None:
    """The same, from a sequence for each column, by its name."""
    # Sending a null costs several times as much as a number, so columns of them are left out.
    given = {
        name: values
        for name, values in columns.items()
        if values[0] is not None or values.count(None) < len(values)
    }
    target, rows = f"{table.name} ({', '.join(given)})", zip(*given.values(), strict=True)
    cursor = connection.connection.cursor()
    if connection.dialect.name == "sqlite":
        cursor.executemany(f"INSERT INTO {target} VALUES ({', '.join('?' * len(given))})", rows)  # type: ignore[arg-type]
        return
    with cursor.copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def transposed(rows: Sequence[Sequence[Any]]) -> list[list[Any]]:
    """Unlike `zip(*rows)`, this makes no object for each row, which would wake the collector."""
    return [list(map(itemgetter(column), rows)) for column in range(len(rows[0]))]


def insert_if_absent(connection: Connection, table: Table, **values: Any) -> None:
    from sqlalchemy.dialects import postgresql, sqlite

    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    connection.execute(insert(table).values(values).on_conflict_do_nothing())
