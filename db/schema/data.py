"""Datasets and their instances."""

from sqlalchemy import (
    BigInteger,
    CheckConstraint,
    Column,
    Index,
    Integer,
    SmallInteger,
    Table,
    Text,
)

from db.schema.base import Cost, Moment, metadata, owner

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
    Column("notes", Text),
    Column("size", BigInteger, nullable=False),
    Column("stored", BigInteger, nullable=False, server_default="0"),
    # The size at which it was last whole. Views show that many rows while more are being stored.
    Column("shown", BigInteger, nullable=False, server_default="0"),
    Column("version", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    CheckConstraint("stored BETWEEN 0 AND size", name="stored_within_size"),
    CheckConstraint("shown BETWEEN 0 AND stored", name="shown_only_if_stored"),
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
    Column("expected_cost", Cost),
    Column("source_id", Text),
    Column("walk_length", Integer),
    Column("bucket", SmallInteger, nullable=False),
    Column("given_solution", Text),
    Column("move_convention", Text),
    Column("source_file", Text),
    Column("source_place", Text),
    # PostgreSQL's B-tree refuses a key as long as a large knapsack. Its radix tree does not.
    Index("ix_instances_state", "state", postgresql_using="spgist"),
    sqlite_with_rowid=False,
)
