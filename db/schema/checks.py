"""Checks of heuristics. Each job stores its own counts and findings, and readers add them up."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, LargeBinary, Table, Text

from db.schema.base import Moment, metadata, owner

ESTIMATES_PER_ROW = 8
"""Storing costs by the row, so a row holds an instance's estimates from several heuristics."""

checks = Table(
    "checks",
    metadata,
    Column("id", Integer, primary_key=True),
    owner("dataset_id", "datasets"),  # none for a complete space
    Column("puzzle", Text, nullable=False),
    Column("goal", Text),
    Column("fingerprint", Text, nullable=False, unique=True),
    Column("size", BigInteger, nullable=False),
    Column("unsettled", BigInteger, nullable=False),
    Column("exhaustive", Boolean, nullable=False),
    Column("paths", BigInteger, nullable=False),
    Column("patterns", Text),
    Column("depth_width", Double, nullable=False),
    Column("error", Text),
    Column("version", Text, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("inputs", Text),  # what users' code read, as JSON
    Column("definition", Text),  # of the domain, for a complete space
    Column("splits", Text),
    sqlite_autoincrement=True,
)

check_heuristics = Table(
    "check_heuristics",
    metadata,
    owner("check_id", "checks", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("identity", Text, nullable=False),
    Column("formula", Text, nullable=False),
    Column("is_current", Boolean, nullable=False),
    Column("given", Text),
    Column("remaining_splits", Text),  # null until a later check takes over some of its splits
)

check_tables = Table(
    "check_tables",
    metadata,
    owner("check_id", "checks", primary_key=True),
    owner("table_id", "pattern_databases", primary_key=True),
)

# A file of predictions is kept here, since workers share no disk.
check_predictions = Table(
    "check_predictions",
    metadata,
    owner("check_id", "checks", primary_key=True),
    Column("file", Integer, primary_key=True),
    # A digest of the text, which may be too long for PostgreSQL to index.
    Column("state_key", LargeBinary, primary_key=True),
    Column("value", Double, nullable=False),
    sqlite_with_rowid=False,
)

check_estimates = Table(
    "check_estimates",
    metadata,
    owner("check_id", "checks", primary_key=True),
    Column("first_position", Integer, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    *(Column(f"h{slot}", Double) for slot in range(ESTIMATES_PER_ROW)),
    sqlite_with_rowid=False,
)


def _subject() -> list[Column[Any]]:
    return [
        owner("check_id", "checks", nullable=False, index=True),
        Column("first_number", BigInteger, nullable=False),
        Column("region", Text, nullable=False),
        Column("position", Integer, nullable=False),
    ]


COUNTS = ("states", "missing", "undecided", "edges", "unchecked_edges", "exact", "judged")
SUMS = ("estimate_sum", "cost_sum", "optimal_moves")

check_counts = Table(
    "check_counts",
    metadata,
    *_subject(),
    Column("depth", Double),  # none where the cost is unknown
    *(Column(name, BigInteger, nullable=False) for name in COUNTS),
    *(Column(name, Double, nullable=False) for name in SUMS),
    Column("lowest", Double),
    Column("highest", Double),
    # Both are null in the rows of revision 0001, and a split also where states are no instances.
    Column("split", Text),
    Column("absolute_error_sum", Double),
)

# A violation, or how one heuristic compares with the `other`, and its shallowest example.
check_findings = Table(
    "check_findings",
    metadata,
    *_subject(),
    Column("kind", Text, nullable=False),
    Column("other", Integer),
    Column("count", BigInteger, nullable=False),
    Column("worst", Double),
    Column("state", Text),
    Column("number", BigInteger),
    Column("path", Text),
    Column("cost", Double),
    Column("is_optimal", Boolean),
    Column("estimate", Double),
    Column("other_estimate", Double),
    Column("successor", Text),
    Column("edge_cost", Double),
    Column("split", Text),
)
