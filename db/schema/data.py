"""Datasets and their instances."""

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Column,
    Integer,
    Table,
    Text,
)

from db.schema.base import Moment, metadata, owner

datasets = Table(
    "datasets",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("domain", Text, nullable=False),
    Column("puzzle", Text, nullable=False),
    Column("goal", Text),
    Column("world_sha256", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("seed", BigInteger),
    Column("source_sha256", Text),
    Column("size", BigInteger, nullable=False),
    Column("stored", BigInteger, nullable=False, server_default="0"),
    Column("version", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    CheckConstraint("stored BETWEEN 0 AND size", name="stored_within_size"),
    sqlite_autoincrement=True,
)

# What a dataset's instances share, such as a map, as JSON. It may be large, so it stands apart.
worlds = Table(
    "worlds",
    metadata,
    owner("dataset_id", "datasets", primary_key=True),
    Column("definition", Text, nullable=False),
)

instances = Table(
    "instances",
    metadata,
    owner("dataset_id", "datasets", primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("state", Text, nullable=False),
    sqlite_with_rowid=False,
)
