"""The tables. A test holds them equal to what the migrations build."""

from db.schema import checks, data, hosts, shards, views, work
from db.schema.base import metadata

__all__ = ["REVISION", "checks", "data", "hosts", "metadata", "shards", "views", "work"]

REVISION = "0002"
