"""The processes that take jobs."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, Table, Text

from db.schema.base import Moment, metadata

workers = Table(
    "workers",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("slots", Integer, nullable=False),
    Column("kinds", Text, nullable=False),
    Column("is_local", Boolean, nullable=False),
    Column("alive_until", Moment, nullable=False),
)

# See `db.capacities`. A row may outlast its worker's.
worker_capacities = Table(
    "worker_capacities",
    metadata,
    Column("worker", Text, primary_key=True),
    Column("host", Text, nullable=False),
    Column("kinds", Text, nullable=False),
    Column("slots", Integer, nullable=False),
    Column("memory", BigInteger, nullable=False),
    Column("process_memory", BigInteger, nullable=False),
    Column("shares_tables", Boolean, nullable=False),
    Column("disk", BigInteger, nullable=False),
    Column("tables", Text, nullable=False),
    Column("seen_at", Moment, nullable=False),
)
