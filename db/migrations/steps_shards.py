"""The part of revision 0002 that concerns shards."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.create_table(
        "shards",
        _dataset_id(),
        sa.Column("part", sa.Integer(), primary_key=True),
        sa.Column("parts", sa.Integer(), primary_key=True),
        sa.Column("reached", sa.BigInteger(), nullable=False),
        sa.Column("wanted", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "spooled_blocks",
        _dataset_id(),
        sa.Column("block", sa.Integer(), primary_key=True),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )


def _dataset_id() -> sa.Column[int]:
    owner = sa.ForeignKey("datasets.id", ondelete="CASCADE")
    return sa.Column("dataset_id", sa.Integer(), owner, primary_key=True)
