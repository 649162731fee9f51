"""Insert and read many rows by each database's fastest path."""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Executable, Table, select

from db.errors import StoreError
from db.schema.base import OWNED_IN_BULK

_ROWS_IN_A_STATEMENT = 1000


def insert_rows(connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]]) -> None:
    """`rows` hold every column in order, as Python values: SQLite stores NumPy's as blobs."""
    if rows:
        insert_columns(
            connection, table, dict(zip(table.columns.keys(), transposed(rows), strict=True))
        )


def insert_columns(
    connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]], **shared: int
) -> None:
    """Insert rows that are given as a sequence for each column. All take the ids in `shared`."""
    if not (count := len(next(iter(columns.values())))):
        return
    # Sending a null costs several times as much as a number, so columns of them are left out.
    given = {
        name: values
        for name, values in columns.items()
        if name not in shared and (values[0] is not None or values.count(None) < count)
    }
    if connection.dialect.name == "sqlite":
        _insert_many(connection, table, given, shared)
    else:
        _copy(connection, table, given | {name: [each] * count for name, each in shared.items()})


def _insert_many(
    connection: Connection,
    table: Table,
    columns: Mapping[str, Sequence[Any]],
    shared: Mapping[str, int],
) -> None:
    """With many rows to a statement, SQLite is a third quicker, and lets other threads run."""
    width, cursor = len(columns), connection.connection.cursor()
    row = f"({', '.join([*(f'{each:d}' for each in shared.values()), *'?' * width])})"
    flat: list[Any] = [None] * sum(map(len, columns.values()))
    for place, values in enumerate(columns.values()):
        flat[place::width] = values
    # With OR FAIL and no foreign keys, it keeps no journal to undo just that statement.
    head = f"INSERT OR FAIL INTO {table.name} ({', '.join([*shared, *columns])}) VALUES "
    for start in range(0, len(flat), _ROWS_IN_A_STATEMENT * width):
        some = flat[start : start + _ROWS_IN_A_STATEMENT * width]
        cursor.execute(head + ", ".join([row] * (len(some) // width)), some)


def _copy(connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]]) -> None:
    if table.name in OWNED_IN_BULK:
        _hold_owners(connection, table, columns)
    statement = f"COPY {table.name} ({', '.join(columns)}) FROM STDIN"
    with connection.connection.cursor().copy(statement) as copy:
        for row in zip(*columns.values(), strict=True):
            copy.write_row(row)


def _hold_owners(
    connection: Connection, table: Table, columns: Mapping[str, Sequence[Any]]
) -> None:
    """Do a foreign key's work: the rows' owners must exist, and cannot be removed meanwhile."""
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
