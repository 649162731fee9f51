"""Record what users' code read, short names, splits, given solutions, shards and hosts.

It also makes a row cheaper to store. It rebuilds no table: on SQLite that would copy all of its
rows, and a read-only store could no longer be shown in this shape (see `db.migrate`).
"""

import sqlalchemy as sa
from alembic import op

from db.schema import views

revision = "0002"
down_revision = "0001"

_DELETE_OWNED_ROWS = """
    CREATE FUNCTION delete_owned_rows() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        EXECUTE format('DELETE FROM %I.%I WHERE %I = $1', TG_TABLE_SCHEMA, TG_ARGV[0], TG_ARGV[1])
        USING OLD.id;
        RETURN NULL;
    END $$
"""


def upgrade() -> None:
    _add_columns()
    _add_tables()
    _keep_one_index_on_cost()
    if op.get_bind().dialect.name == "sqlite":
        _recommend_index_on_cost()
    else:
        _replace_keys_of_large_tables()
    for view in ("results", "checked_heuristics", "estimates", "verdicts", "dominance"):
        _replace_view(view)
    for view in ("depths", "table_histograms"):
        op.execute(views.definitions(op.get_bind().dialect.name, revision)[view])


def _add_columns() -> None:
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
    op.add_column("hard_boards", sa.Column("marks", sa.Text(), server_default="", nullable=False))
    op.add_column("check_heuristics", sa.Column("given", sa.Text()))
    op.add_column("check_heuristics", sa.Column("remaining_splits", sa.Text()))
    op.add_column("checks", sa.Column("definition", sa.Text()))
    op.add_column("checks", sa.Column("inputs", sa.Text()))
    op.add_column("checks", sa.Column("splits", sa.Text()))
    op.add_column("check_counts", sa.Column("split", sa.Text()))
    op.add_column("check_findings", sa.Column("split", sa.Text()))
    op.add_column("check_counts", sa.Column("absolute_error_sum", sa.Double()))
    op.add_column("pattern_databases", sa.Column("header", sa.Text()))


def _add_tables() -> None:
    op.create_table(
        "pattern_database_requests",
        _owner("table_id", "pattern_databases"),
        sa.Column("wanted_until", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sending_until", sa.DateTime(timezone=True)),
    )
    op.create_table(
        "pattern_database_values",
        _owner("table_id", "pattern_databases"),
        sa.Column("value", sa.Integer(), primary_key=True),
        sa.Column("entries", sa.BigInteger(), nullable=False),
    )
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
    op.create_table(
        "shards",
        _owner("dataset_id", "datasets"),
        sa.Column("part", sa.Integer(), primary_key=True),
        sa.Column("parts", sa.Integer(), primary_key=True),
        sa.Column("reached", sa.BigInteger(), nullable=False),
        sa.Column("wanted", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "unfinished_merges",
        _owner("dataset_id", "datasets"),
        sa.Column("made_at", sa.Text(), primary_key=True),
        sa.Column("origin", sa.Text(), nullable=False),
    )
    op.create_table(
        "spooled_blocks",
        _owner("dataset_id", "datasets"),
        sa.Column("block", sa.Integer(), primary_key=True),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )


def _owner(name: str, table: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(name, sa.Integer(), key, primary_key=True)


def _keep_one_index_on_cost() -> None:
    op.drop_index("ix_runs_cost")
    op.drop_index("ix_runs_experiment_cost")
    op.execute(
        "CREATE INDEX ix_runs_experiment_cost ON runs (experiment_id, cost) WHERE cost IS NOT NULL"
    )


def _recommend_index_on_cost() -> None:
    """With no statistics, SQLite takes an experiment to have ten runs, and reads all for one cost.

    So it is told that a cost has one of an experiment's twenty. Statistics of a partial index
    change no other plan, where those of whole tables would.
    """
    op.execute("ANALYZE sqlite_master")  # makes the table of statistics, and later reads it
    op.execute(
        "INSERT INTO sqlite_stat1 VALUES ('runs', 'ix_runs_experiment_cost', '1000000 20 1')"
    )
    op.execute("ANALYZE sqlite_master")


def _replace_keys_of_large_tables() -> None:
    """See `OWNED_IN_BULK`."""
    op.execute(_DELETE_OWNED_ROWS)
    for table, key, owners in (
        ("instances", "dataset_id", "datasets"),
        ("runs", "experiment_id", "experiments"),
        ("check_estimates", "check_id", "checks"),
        ("check_predictions", "check_id", "checks"),
    ):
        op.drop_constraint(f"{table}_{key}_fkey", table)
        op.execute(
            f"CREATE TRIGGER delete_{table} AFTER DELETE ON {owners} "
            f"FOR EACH ROW EXECUTE FUNCTION delete_owned_rows('{table}', '{key}')"
        )


def _replace_view(name: str) -> None:
    dialect = op.get_bind().dialect.name
    definition = views.definitions(dialect, revision)[name]
    if dialect == "sqlite":
        op.execute(f"DROP VIEW {name}")
        op.execute(definition)
    else:
        # In place, which keeps the users' grants on it and their own views of it.
        op.execute(definition.replace("CREATE", "CREATE OR REPLACE", 1))
