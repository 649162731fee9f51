"""The first schema."""

from pathlib import Path

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_tables()
    for view in sorted(Path(__file__).with_name("0001_views").glob("*.sql")):
        op.execute(view.read_text())
    if op.get_bind().dialect.name == "postgresql":
        # Tables are close to random bits: trying to compress them only costs time.
        op.execute("ALTER TABLE pattern_database_parts ALTER data SET STORAGE EXTERNAL")


def _create_tables() -> None:
    op.create_table(
        "datasets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("domain", sa.Text(), nullable=False),
        sa.Column("puzzle", sa.Text(), nullable=False),
        sa.Column("goal", sa.Text()),
        sa.Column("world_sha256", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("seed", sa.BigInteger()),
        sa.Column("source_sha256", sa.Text()),
        sa.Column("notes", sa.Text()),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("stored", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("shown", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.CheckConstraint("shown BETWEEN 0 AND stored", name="shown_only_if_stored"),
        sa.CheckConstraint("stored BETWEEN 0 AND size", name="stored_within_size"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pattern_databases",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("format_version", sa.Integer(), nullable=False),
        sa.Column("entries", sa.BigInteger(), nullable=False),
        sa.Column("bytes", sa.BigInteger()),
        sa.Column("sha256", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "workers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("slots", sa.Integer(), nullable=False),
        sa.Column("kinds", sa.Text(), nullable=False),
        sa.Column("is_local", sa.Boolean(), nullable=False),
        sa.Column("alive_until", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "checks",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer()),
        sa.Column("puzzle", sa.Text(), nullable=False),
        sa.Column("goal", sa.Text()),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("unsettled", sa.BigInteger(), nullable=False),
        sa.Column("exhaustive", sa.Boolean(), nullable=False),
        sa.Column("paths", sa.BigInteger(), nullable=False),
        sa.Column("patterns", sa.Text()),
        sa.Column("depth_width", sa.Double(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("fingerprint"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "experiments",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("algorithm", sa.Text(), nullable=False),
        sa.Column("heuristic", sa.Text()),
        sa.Column("weight", sa.Double()),
        sa.Column("ties", sa.Text()),
        sa.Column("seed", sa.BigInteger()),
        sa.Column("patterns", sa.Text()),
        sa.Column("alternatives", sa.Text()),
        sa.Column("finds_optimal_moves", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("max_nodes", sa.BigInteger()),
        sa.Column("max_seconds", sa.Double()),
        sa.Column("max_cost", sa.Numeric(asdecimal=False)),
        sa.Column("max_bytes", sa.BigInteger()),
        sa.Column("planned", sa.BigInteger(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("dataset_id", "name", name="one_experiment_per_name"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "instances",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("expected_cost", sa.Numeric(asdecimal=False)),
        sa.Column("source_id", sa.Text()),
        sa.Column("walk_length", sa.Integer()),
        sa.Column("bucket", sa.SmallInteger(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("dataset_id", "number"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_instances_state", "instances", ["state"], postgresql_using="spgist")
    op.create_table(
        "pattern_database_parts",
        sa.Column("table_id", sa.Integer(), nullable=False),
        sa.Column("part", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["table_id"], ["pattern_databases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("table_id", "part"),
    )
    op.create_table(
        "worlds",
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("definition", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("dataset_id"),
    )
    op.create_table(
        "check_counts",
        sa.Column("check_id", sa.Integer(), nullable=False),
        sa.Column("first_number", sa.BigInteger(), nullable=False),
        sa.Column("region", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("depth", sa.Double()),
        sa.Column("states", sa.BigInteger(), nullable=False),
        sa.Column("missing", sa.BigInteger(), nullable=False),
        sa.Column("undecided", sa.BigInteger(), nullable=False),
        sa.Column("edges", sa.BigInteger(), nullable=False),
        sa.Column("unchecked_edges", sa.BigInteger(), nullable=False),
        sa.Column("exact", sa.BigInteger(), nullable=False),
        sa.Column("judged", sa.BigInteger(), nullable=False),
        sa.Column("estimate_sum", sa.Double(), nullable=False),
        sa.Column("cost_sum", sa.Double(), nullable=False),
        sa.Column("optimal_moves", sa.Double(), nullable=False),
        sa.Column("lowest", sa.Double()),
        sa.Column("highest", sa.Double()),
        sa.ForeignKeyConstraint(["check_id"], ["checks.id"], ondelete="CASCADE"),
    )
    op.create_index("ix_check_counts_check_id", "check_counts", ["check_id"])
    op.create_table(
        "check_estimates",
        sa.Column("check_id", sa.Integer(), nullable=False),
        sa.Column("first_position", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("h0", sa.Double()),
        sa.Column("h1", sa.Double()),
        sa.Column("h2", sa.Double()),
        sa.Column("h3", sa.Double()),
        sa.Column("h4", sa.Double()),
        sa.Column("h5", sa.Double()),
        sa.Column("h6", sa.Double()),
        sa.Column("h7", sa.Double()),
        sa.ForeignKeyConstraint(["check_id"], ["checks.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("check_id", "first_position", "number"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "check_findings",
        sa.Column("check_id", sa.Integer(), nullable=False),
        sa.Column("first_number", sa.BigInteger(), nullable=False),
        sa.Column("region", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("other", sa.Integer()),
        sa.Column("count", sa.BigInteger(), nullable=False),
        sa.Column("worst", sa.Double()),
        sa.Column("state", sa.Text()),
        sa.Column("number", sa.BigInteger()),
        sa.Column("path", sa.Text()),
        sa.Column("cost", sa.Double()),
        sa.Column("is_optimal", sa.Boolean()),
        sa.Column("estimate", sa.Double()),
        sa.Column("other_estimate", sa.Double()),
        sa.Column("successor", sa.Text()),
        sa.Column("edge_cost", sa.Double()),
        sa.ForeignKeyConstraint(["check_id"], ["checks.id"], ondelete="CASCADE"),
    )
    op.create_index("ix_check_findings_check_id", "check_findings", ["check_id"])
    op.create_table(
        "check_heuristics",
        sa.Column("check_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("identity", sa.Text(), nullable=False),
        sa.Column("formula", sa.Text(), nullable=False),
        sa.Column("is_current", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["check_id"], ["checks.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("check_id", "position"),
    )
    op.create_table(
        "check_predictions",
        sa.Column("check_id", sa.Integer(), nullable=False),
        sa.Column("file", sa.Integer(), nullable=False),
        sa.Column("state_key", sa.LargeBinary(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["check_id"], ["checks.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("check_id", "file", "state_key"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "check_tables",
        sa.Column("check_id", sa.Integer(), nullable=False),
        sa.Column("table_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["check_id"], ["checks.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["table_id"], ["pattern_databases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("check_id", "table_id"),
    )
    op.create_table(
        "experiment_tables",
        sa.Column("experiment_id", sa.Integer(), nullable=False),
        sa.Column("table_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["experiment_id"], ["experiments.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["table_id"],
            ["pattern_databases.id"],
        ),
        sa.PrimaryKeyConstraint("experiment_id", "table_id"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("protocol", sa.Integer(), nullable=False),
        sa.Column("table_id", sa.Integer()),
        sa.Column("experiment_id", sa.Integer()),
        sa.Column("check_id", sa.Integer()),
        sa.Column("parent_id", sa.Integer()),
        sa.Column("first_number", sa.BigInteger()),
        sa.Column("last_number", sa.BigInteger()),
        sa.Column("first_share", sa.Integer()),
        sa.Column("last_share", sa.Integer()),
        sa.Column("size", sa.Integer(), server_default="0", nullable=False),
        sa.Column("state", sa.Text(), server_default="queued", nullable=False),
        sa.Column("epoch", sa.Integer(), server_default="0", nullable=False),
        sa.Column("failures", sa.Integer(), server_default="0", nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("refusal", sa.Text()),
        sa.Column("progress", sa.Double()),
        sa.Column("worker", sa.Text()),
        sa.Column("host", sa.Text()),
        sa.Column("pid_space", sa.Text()),
        sa.Column("pid", sa.Integer()),
        sa.Column("version", sa.Text()),
        sa.Column("max_nodes", sa.BigInteger()),
        sa.Column("max_seconds", sa.Double()),
        sa.Column("max_cost", sa.Numeric(asdecimal=False)),
        sa.Column("max_bytes", sa.BigInteger()),
        sa.Column("has_limit_rows", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("not_before", sa.DateTime(timezone=True)),
        sa.Column("published_at", sa.DateTime(timezone=True)),
        sa.Column("started_at", sa.DateTime(timezone=True)),
        sa.Column("lease_until", sa.DateTime(timezone=True)),
        sa.Column("finished_at", sa.DateTime(timezone=True)),
        sa.CheckConstraint(
            "(kind = 'build') = (table_id IS NOT NULL) AND (kind = 'check') = (check_id IS NOT NULL) AND (table_id IS NULL AND check_id IS NULL) = (experiment_id IS NOT NULL)",
            name="one_subject",
        ),
        sa.CheckConstraint(
            "(state = 'running') = (lease_until IS NOT NULL)", name="leased_while_running"
        ),
        sa.CheckConstraint(
            "state IN ('queued', 'running', 'done', 'failed', 'cancelled')", name="known_state"
        ),
        sa.ForeignKeyConstraint(["check_id"], ["checks.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["experiment_id"], ["experiments.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["parent_id"], ["jobs.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["table_id"], ["pattern_databases.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("table_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_jobs_check_id", "jobs", ["check_id"])
    op.create_index("ix_jobs_experiment_id", "jobs", ["experiment_id"])
    op.create_index("ix_jobs_parent_id", "jobs", ["parent_id"])
    op.create_index("ix_jobs_state", "jobs", ["state", "id"])
    op.create_table(
        "runs",
        sa.Column("experiment_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("cost", sa.Numeric(asdecimal=False)),
        sa.Column("lower_bound", sa.Numeric(asdecimal=False)),
        sa.Column("solution", sa.Text()),
        sa.Column("expanded", sa.BigInteger(), nullable=False),
        sa.Column("generated", sa.BigInteger(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("reopened", sa.BigInteger()),
        sa.Column("peak_frontier", sa.BigInteger()),
        sa.Column("below_optimal", sa.BigInteger()),
        sa.Column("upper_bound", sa.Numeric(asdecimal=False)),
        sa.Column("limit_hit", sa.Text()),
        sa.Column("optimal_moves", sa.Text()),
        sa.CheckConstraint(
            "CASE WHEN status = 'optimal' OR status = 'solved' THEN cost IS NOT NULL AND solution IS NOT NULL ELSE cost IS NULL AND (status = 'limit' OR status = 'unsolvable') END",
            name="cost_only_when_solved",
        ),
        sa.ForeignKeyConstraint(["experiment_id"], ["experiments.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("experiment_id", "number"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_runs_cost", "runs", ["cost"])
    op.create_index("ix_runs_experiment_cost", "runs", ["experiment_id", "cost"])
    op.create_table(
        "hard_boards",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("bound", sa.Integer(), nullable=False),
        sa.Column("plan", sa.Text(), nullable=False),
        sa.Column("shares_done", sa.Integer(), server_default="0", nullable=False),
        sa.Column("solution", sa.Text()),
        sa.Column("expanded", sa.BigInteger(), nullable=False),
        sa.Column("generated", sa.BigInteger(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id"),
    )
