"""The tables. A test holds them equal to what the migrations build."""

from db.schema import checks, data, work
from db.schema.base import metadata

__all__ = ["REVISION", "checks", "data", "metadata", "work"]

REVISION = "0001"
