"""What all tables share.

Ids are never reused (`sqlite_autoincrement`), or a worker that outlived a removed dataset
could write its results into a new one.
"""

from typing import Any

from sqlalchemy import (
    Column,
    DateTime,
    ForeignKey,
    Integer,
    MetaData,
    Numeric,
)

metadata = MetaData()

Moment = DateTime(timezone=True)
Cost = Numeric(asdecimal=False)
"""Whole costs stay whole in both databases, and fractional ones fit too."""


def owner(name: str, table: str, **options: Any) -> Column[int]:
    return Column(name, Integer, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)
