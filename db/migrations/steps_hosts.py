"""The part of revision 0002 that concerns hosts."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.create_table(
        "worker_capacities",
        sa.Column("worker", sa.Text(), primary_key=True),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("kinds", sa.Text(), nullable=False),
        sa.Column("slots", sa.Integer(), nullable=False),
        sa.Column("memory", sa.BigInteger(), nullable=False),
        sa.Column("process_memory", sa.BigInteger(), nullable=False),
        sa.Column("shares_tables", sa.Boolean(), nullable=False),
        sa.Column("disk", sa.BigInteger(), nullable=False),
        sa.Column("tables", sa.Text(), nullable=False),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
    )
