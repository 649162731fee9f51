"""Experiments and tables, the jobs that make them, and their runs."""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
    true,
)

from db.schema.base import Cost, Moment, metadata, owner


def _limits() -> list[Column[Any]]:
    return [
        Column("max_nodes", BigInteger),
        Column("max_seconds", Double),
        Column("max_cost", Cost),
        Column("max_bytes", BigInteger),
    ]


experiments = Table(
    "experiments",
    metadata,
    Column("id", Integer, primary_key=True),
    owner("dataset_id", "datasets", nullable=False),
    Column("name", Text, nullable=False),  # all that its runs depend on, digests included
    Column("algorithm", Text, nullable=False),
    Column("heuristic", Text),
    Column("weight", Double),
    Column("ties", Text),
    Column("seed", BigInteger),
    Column("patterns", Text),
    Column("alternatives", Text),
    Column("finds_optimal_moves", Boolean, nullable=False, server_default=false()),
    *_limits(),
    Column("planned", BigInteger, nullable=False, server_default="0"),
    Column("inputs", Text),  # what users' code read, as JSON
    # False once the same heuristic has been run with other inputs.
    Column("is_current", Boolean, nullable=False, server_default=true()),
    Column("heuristic_name", Text),  # `heuristic` is its identity
    Column("heuristic_short_name", Text),
    Column("short_name", Text),
    Column("title", Text),  # what people see: the short name, or else the settings
    Column("splits", Text),  # those that its jobs are for
    # Whether the domain's own labeller runs it, and not the generic search.
    Column("is_tuned", Boolean, nullable=False, server_default=false()),
    Column("batch_size", Integer),
    UniqueConstraint("dataset_id", "name", name="one_experiment_per_name"),
    sqlite_autoincrement=True,
)

pattern_databases = Table(
    "pattern_databases",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("format_version", Integer, nullable=False),
    Column("entries", BigInteger, nullable=False),
    Column("bytes", BigInteger),
    Column("sha256", Text),
    Column("header", Text),
    sqlite_autoincrement=True,
)

pattern_database_parts = Table(
    "pattern_database_parts",
    metadata,
    owner("table_id", "pattern_databases", primary_key=True),
    Column("part", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

pattern_database_values = Table(
    "pattern_database_values",
    metadata,
    owner("table_id", "pattern_databases", primary_key=True),
    Column("value", Integer, primary_key=True),
    Column("entries", BigInteger, nullable=False),
)

experiment_tables = Table(
    "experiment_tables",
    metadata,
    owner("experiment_id", "experiments", primary_key=True),
    Column("table_id", Integer, ForeignKey("pattern_databases.id"), primary_key=True),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("protocol", Integer, nullable=False),
    owner("table_id", "pattern_databases", unique=True),
    owner("experiment_id", "experiments", index=True),
    owner("check_id", "checks", index=True),
    owner("parent_id", "jobs", index=True),
    Column("first_number", BigInteger),
    Column("last_number", BigInteger),
    Column("first_share", Integer),
    Column("last_share", Integer),
    Column("size", Integer, nullable=False, server_default="0"),
    Column("state", Text, nullable=False, server_default="queued"),
    Column("epoch", Integer, nullable=False, server_default="0"),
    Column("failures", Integer, nullable=False, server_default="0"),
    Column("error", Text),
    Column("refusal", Text),
    Column("progress", Double),
    Column("worker", Text),
    Column("host", Text),
    Column("pid_space", Text),
    Column("pid", Integer),
    Column("version", Text),
    *_limits(),
    Column("has_limit_rows", Boolean, nullable=False, server_default=false()),
    Column("not_before", Moment),
    Column("published_at", Moment),
    Column("started_at", Moment),
    Column("lease_until", Moment),
    Column("finished_at", Moment),
    CheckConstraint(
        "state IN ('queued', 'running', 'done', 'failed', 'cancelled')", name="known_state"
    ),
    CheckConstraint(
        "(kind = 'build') = (table_id IS NOT NULL) "
        "AND (kind = 'check') = (check_id IS NOT NULL) "
        "AND (table_id IS NULL AND check_id IS NULL) = (experiment_id IS NOT NULL)",
        name="one_subject",
    ),
    CheckConstraint("(state = 'running') = (lease_until IS NOT NULL)", name="leased_while_running"),
    Index("ix_jobs_state", "state", "id"),
    sqlite_autoincrement=True,
)

hard_boards = Table(
    "hard_boards",
    metadata,
    owner("job_id", "jobs", primary_key=True),
    Column("bound", Integer, nullable=False),
    Column("plan", Text, nullable=False),
    Column("shares_done", Integer, nullable=False, server_default="0"),
    Column("solution", Text),
    Column("expanded", BigInteger, nullable=False),
    Column("generated", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("cost", Cost),
    Column("marks", Text, nullable=False, server_default=""),
)

runs = Table(
    "runs",
    metadata,
    owner("experiment_id", "experiments", primary_key=True),
    Column("number", BigInteger, primary_key=True),
    # No foreign key: it would need an index as large as the table, only to delete jobs.
    Column("job_id", Integer, nullable=False),
    Column("status", Text, nullable=False),
    Column("cost", Cost),
    Column("lower_bound", Cost),
    Column("solution", Text),
    Column("expanded", BigInteger, nullable=False),
    Column("generated", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("reopened", BigInteger),
    Column("peak_frontier", BigInteger),
    Column("below_optimal", BigInteger),
    Column("upper_bound", Cost),
    Column("limit_hit", Text),
    Column("optimal_moves", Text),
    CheckConstraint(
        "CASE WHEN status = 'optimal' OR status = 'solved' "
        "THEN cost IS NOT NULL AND solution IS NOT NULL "
        "ELSE cost IS NULL AND (status = 'limit' OR status = 'unsolvable') END",
        name="cost_only_when_solved",
    ),
    # Partial, so that only a filter on cost can use it. Until PostgreSQL has statistics of a new
    # experiment, it might else read all of its runs here to find those of one job.
    Index(
        "ix_runs_experiment_cost",
        "experiment_id",
        "cost",
        postgresql_where=text("cost IS NOT NULL"),
        sqlite_where=text("cost IS NOT NULL"),
    ),
    sqlite_with_rowid=False,
)
