"""What the store knows about a dataset until all of its instances are there."""

from sqlalchemy import BigInteger, Column, Integer, LargeBinary, Table, Text

from db.schema.base import metadata, owner

# A dataset with no row here holds the numbers from 1 to its `stored`. Any other may have gaps.
# See `db.shards.StoredShard` for the columns.
shards = Table(
    "shards",
    metadata,
    owner("dataset_id", "datasets", primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("parts", Integer, primary_key=True),
    Column("reached", BigInteger, nullable=False),
    Column("wanted", BigInteger, nullable=False),
)

# Instances that no settings could give again, such as a file's, in compressed blocks.
spooled_blocks = Table(
    "spooled_blocks",
    metadata,
    owner("dataset_id", "datasets", primary_key=True),
    Column("block", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# Nothing else would show that a dataset's other experiments and checks have yet to arrive.
unfinished_merges = Table(
    "unfinished_merges",
    metadata,
    owner("dataset_id", "datasets", primary_key=True),
    Column("made_at", Text, primary_key=True),  # of the other store's dataset, whose file may move
    Column("origin", Text, nullable=False),
)
