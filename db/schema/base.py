"""What all tables share.

Ids are never reused (`sqlite_autoincrement`), or a worker that outlived a removed dataset
could write its results into a new one.
"""

from typing import Any

from sqlalchemy import Column, DateTime, ForeignKey, Integer, MetaData, Numeric

metadata = MetaData()

Moment = DateTime(timezone=True)
Cost = Numeric(asdecimal=False)
"""Whole costs stay whole in both databases, and fractional ones fit too."""

OWNED_IN_BULK = frozenset({"instances", "runs", "check_estimates", "check_predictions"})
"""The tables whose foreign key PostgreSQL does not know, since it would check it row by row, for
more than the row costs. `db.bulk` checks it once a batch, and a trigger deletes with the owner."""


def owner(name: str, table: str, **options: Any) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)
