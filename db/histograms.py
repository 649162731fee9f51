"""How many of a listed table's entries have each value, from 0 up."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, select

from db.bulk import insert_rows
from db.schema.work import pattern_database_values as table_values
from db.schema.work import pattern_databases


def record(connection: Connection, table: str, counts: Sequence[int]) -> None:
    """Nothing, if no table of that name is listed."""
    listed = select(pattern_databases.c.id).where(pattern_databases.c.name == table)
    if table_id := connection.scalar(listed.with_for_update(key_share=True)):
        connection.execute(delete(table_values).where(table_values.c.table_id == table_id))
        insert_rows(connection, table_values, [(table_id, *each) for each in enumerate(counts)])


def by_table(connection: Connection) -> dict[str, list[int]]:
    query = select(pattern_databases.c.name, table_values.c.entries).join(table_values)
    found: dict[str, list[int]] = {}
    for table, entries in connection.execute(query.order_by(table_values.c.value)):
        found.setdefault(table, []).append(entries)
    return found
