"""The tables. A test holds them equal to what the migrations build."""

from db.schema import checks, data, views, work
from db.schema.base import metadata

__all__ = ["REVISION", "checks", "data", "metadata", "views", "work"]

REVISION = "0002"
