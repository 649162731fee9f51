"""What users' code read for an experiment or a check. `owner` is the table of either."""

from sqlalchemy import Connection, Table, select, update


def of(connection: Connection, owner: Table, owner_id: int, *, lock: bool = False) -> str | None:
    query = select(owner.c.inputs).where(owner.c.id == owner_id)
    found: str | None = connection.scalar(query.with_for_update(key_share=True) if lock else query)
    return found


def store(connection: Connection, owner: Table, owner_id: int, inputs: str | None) -> None:
    connection.execute(update(owner).where(owner.c.id == owner_id).values(inputs=inputs))
