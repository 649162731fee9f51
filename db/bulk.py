"""Insert and read many rows by each database's fastest path."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Executable, Table, select

from db.errors import StoreError
from db.schema.base import OWNED_IN_BULK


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
    if table.name in OWNED_IN_BULK:
        _hold_owners(connection, table, columns)
    with cursor.copy(f"COPY {target} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


def _hold_owners(
    connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]]
) -> None:
    """As the foreign key would: they must exist, and a removal waits for this transaction."""
    [key] = table.foreign_keys
    owners = set(columns[key.parent.name])
    held = select(key.column).where(key.column.in_(owners))
    if owners - set(connection.scalars(held.with_for_update(read=True, key_share=True))):
        raise StoreError(f"cannot store {table.name} for {key.column.table.name} that were removed")


def plain_rows(connection: Connection, query: Executable) -> Sequence[Any]:
    """The driver's own tuples, which come twice as fast. For text, integers and doubles only."""
    with connection.execute(query) as result:
        return result.cursor.fetchall()


def transposed(rows: Sequence[Sequence[Any]]) -> list[list[Any]]:
    """Unlike `zip(*rows)`, this makes no object for each row, which would wake the collector."""
    return [list(map(itemgetter(column), rows)) for column in range(len(rows[0]))]


def insert_if_absent(connection: Connection, table: Table, **values: Any) -> None:
    from sqlalchemy.dialects import postgresql, sqlite

    insert = sqlite.insert if connection.dialect.name == "sqlite" else postgresql.insert
    connection.execute(insert(table).values(values).on_conflict_do_nothing())
