"""Tables on their way from a host that has them to one that does not."""

from sqlalchemy import Column, Table

from db.schema.base import Moment, metadata, owner

# Both moments are leases, so that a host which dies stops asking, or leaves the sending to another.
pattern_database_requests = Table(
    "pattern_database_requests",
    metadata,
    owner("table_id", "pattern_databases", primary_key=True),
    Column("wanted_until", Moment, nullable=False),
    Column("sending_until", Moment),
)
