"""The processes that take jobs."""

from sqlalchemy import Boolean, Column, Integer, Table, Text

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
