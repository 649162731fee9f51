"""A table's bytes in SQL. They are stored only once a host has asked for them."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, or_, select, update

from db.bulk import insert_if_absent
from db.clock import now
from db.schema.transfers import pattern_database_requests as _requests
from db.schema.work import pattern_database_parts as _parts

PART_BYTES = 8 << 20
"""Part of the stored format: a part's number says where in the file it lies."""

_IS_UNANSWERED = (_requests.c.wanted_until > now()) & or_(
    _requests.c.sending_until.is_(None), _requests.c.sending_until <= now()
)
UNANSWERED = select(_requests.c.table_id).where(_IS_UNANSWERED)


def ask(connection: Connection, table_id: int, lease: float) -> bool:
    """Ask for a table, or go on asking. Returns whether some host is sending it."""
    insert_if_absent(connection, _requests, table_id=table_id, wanted_until=now(lease))
    renewal = update(_requests).where(_requests.c.table_id == table_id)
    renewal = renewal.values(wanted_until=now(lease))
    return bool(connection.scalar(renewal.returning(_requests.c.sending_until > now())))


def stop_asking(connection: Connection, table_id: int) -> None:
    """Any other host that still waits will ask again."""
    request = update(_requests).where(_requests.c.table_id == table_id)
    connection.execute(request.values(wanted_until=now()))


def answer(connection: Connection, table_id: int, lease: float) -> bool:
    """Become the table's sender, unless another host was quicker."""
    request = update(_requests).where(_requests.c.table_id == table_id, _IS_UNANSWERED)
    return bool(connection.execute(request.values(sending_until=now(lease))).rowcount)


def go_on_sending(connection: Connection, table_id: int, lease: float) -> None:
    request = update(_requests).where(_requests.c.table_id == table_id)
    connection.execute(request.values(sending_until=now(lease)))


def close_request(connection: Connection, table_id: int) -> None:
    connection.execute(delete(_requests).where(_requests.c.table_id == table_id))


def stored_parts(connection: Connection, table_id: int) -> Collection[int]:
    return set(connection.scalars(select(_parts.c.part).where(_parts.c.table_id == table_id)))


def store_part(connection: Connection, table_id: int, part: int, data: bytes) -> None:
    insert_if_absent(connection, _parts, table_id=table_id, part=part, data=data)


def load_part(connection: Connection, table_id: int, part: int) -> bytes | None:
    query = select(_parts.c.data).where(_parts.c.table_id == table_id, _parts.c.part == part)
    data: bytes | None = connection.scalar(query)
    return data


def drop_parts(connection: Connection, table_id: int) -> None:
    connection.execute(delete(_parts).where(_parts.c.table_id == table_id))
