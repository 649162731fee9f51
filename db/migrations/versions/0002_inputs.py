"""Record what users' code read, short names, choices of splits, and the solutions in files.

It only adds. Rebuilding a table on SQLite would copy all of its rows, and a read-only store
could no longer be shown in this shape (see `db.migrate`).
"""

import sqlalchemy as sa
from alembic import op

from db.migrations import steps_hosts, steps_shards
from db.schema import views

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("experiments", sa.Column("inputs", sa.Text()))
    op.add_column(
        "experiments",
        sa.Column("is_current", sa.Boolean(), server_default=sa.true(), nullable=False),
    )
    for name in ("heuristic_name", "heuristic_short_name", "short_name", "title", "splits"):
        op.add_column("experiments", sa.Column(name, sa.Text()))
    op.add_column(
        "experiments",
        sa.Column("is_tuned", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    op.execute("UPDATE experiments SET is_tuned = true WHERE name = 'labels'")
    for name in ("given_solution", "move_convention", "source_file", "source_place"):
        op.add_column("instances", sa.Column(name, sa.Text()))
    op.add_column("experiments", sa.Column("batch_size", sa.Integer()))
    op.add_column("hard_boards", sa.Column("cost", sa.Numeric(asdecimal=False)))
    op.execute("UPDATE hard_boards SET cost = length(solution)")
    op.add_column("check_heuristics", sa.Column("given", sa.Text()))
    op.add_column("check_heuristics", sa.Column("remaining_splits", sa.Text()))
    op.add_column("checks", sa.Column("definition", sa.Text()))
    op.add_column("checks", sa.Column("inputs", sa.Text()))
    op.add_column("checks", sa.Column("splits", sa.Text()))
    op.add_column("check_counts", sa.Column("split", sa.Text()))
    op.add_column("check_findings", sa.Column("split", sa.Text()))
    op.add_column("check_counts", sa.Column("absolute_error_sum", sa.Double()))
    op.add_column("pattern_databases", sa.Column("header", sa.Text()))
    op.create_table(
        "pattern_database_requests",
        sa.Column(
            "table_id",
            sa.Integer(),
            sa.ForeignKey("pattern_databases.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("wanted_until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sending_until", sa.DateTime(timezone=True)),
    )
    steps_hosts.upgrade()
    steps_shards.upgrade()
    for view in ("results", "checked_heuristics", "estimates", "verdicts", "dominance"):
        _replace_view(view)


def _replace_view(name: str) -> None:
    dialect = op.get_bind().dialect.name
    definition = views.definitions(dialect, revision)[name]
    if dialect == "sqlite":
        op.execute(f"DROP VIEW {name}")
        op.execute(definition)
    else:
        # In place, which keeps the users' grants on it and their own views of it.
        op.execute(definition.replace("CREATE", "CREATE OR REPLACE", 1))
