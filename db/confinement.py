"""Run a superuser's query on PostgreSQL with the rights of a reader.

A superuser's SELECT can read and write the server's files, even in a read-only transaction.
SET ROLE does not prevent that, since the query can set the role back. Only inside a SECURITY
DEFINER function is the role fixed. So one such function opens a cursor, and another fetches from
it. Both are temporary, and vanish with the transaction, which must never be committed.
"""

from collections.abc import Iterator
from typing import Any

from psycopg import Connection, errors

from db.errors import StoreError

_OPEN = """
    DECLARE found_rows refcursor := 'confined';
    BEGIN OPEN found_rows NO SCROLL FOR EXECUTE $1; END
"""
_FETCH = """
    DECLARE found_rows refcursor := 'confined';
    BEGIN
        FOR counted IN 1..5000 LOOP
            FETCH found_rows INTO {columns};
            EXIT WHEN NOT FOUND;
            RETURN NEXT;
        END LOOP;
    END
"""
# No variable can be of a pseudo-type, such as the void that pg_sleep returns.
_TYPE_NAME = """
    SELECT CASE typtype WHEN 'p' THEN 'text' ELSE format_type(oid, -1) END
    FROM pg_type WHERE oid = %s
"""


def can_become_superuser(connection: Connection[Any]) -> bool:
    roles = "SELECT 1 FROM pg_roles WHERE rolsuper AND pg_has_role(session_user, oid, 'MEMBER')"
    return bool(connection.execute(roles).fetchall())


def select(connection: Connection[Any], query: str) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    # Workers end hstar's sessions that have written and then idle, as this does under a pager.
    connection.execute("SET LOCAL application_name = 'hstar sql'")
    _define(connection, "open_query(text)", "void", _OPEN)
    names, types = _describe(connection, query)
    if not names:
        return [], iter(())
    columns = [f"column_{place}" for place in range(len(names))]
    table = ", ".join(map(" ".join, zip(columns, types, strict=True)))
    _define(connection, "next_rows()", f"TABLE ({table})", _FETCH.format(columns=",".join(columns)))
    _open(connection, query)
    return names, _rows(connection)


def _define(connection: Connection[Any], function: str, result: str, body: str) -> None:
    try:
        connection.execute(
            f"CREATE FUNCTION pg_temp.{function} RETURNS {result} "
            f"LANGUAGE plpgsql SECURITY DEFINER AS $$ {body} $$"
        )
    except errors.ReadOnlySqlTransaction:
        raise StoreError(
            "a read-only server cannot limit a superuser's query; connect as an ordinary user"
        ) from None
    if connection.info.parameter_status("is_superuser") == "on":
        connection.execute(f"ALTER FUNCTION pg_temp.{function} OWNER TO pg_read_all_data")


def _describe(connection: Connection[Any], query: str) -> tuple[list[str], list[str]]:
    """The names and types of its columns. No row is computed."""
    with connection.transaction(force_rollback=True):  # so that functions can be made again
        _open(connection, query)
        shape = connection.pgconn.describe_portal(b"confined")
    places = range(shape.nfields)
    return (
        [(shape.fname(place) or b"").decode() for place in places],
        [connection.execute(_TYPE_NAME, [shape.ftype(place)]).fetchall()[0][0] for place in places],
    )


def _open(connection: Connection[Any], query: str) -> None:
    connection.execute("SET TRANSACTION READ ONLY")
    connection.execute("SELECT pg_temp.open_query(%s)", [query])


def _rows(connection: Connection[Any]) -> Iterator[tuple[Any, ...]]:
    while some := connection.execute("SELECT * FROM pg_temp.next_rows()").fetchall():
        yield from some
