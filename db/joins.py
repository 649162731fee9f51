"""Join runs to their instances in a time that does not depend on the planner's statistics.

PostgreSQL takes a dataset or an experiment that is newer than its statistics to have one row. It
then joins the two by reading all of one for each row of the other. In a large store it may be
long before it gathers new ones.
"""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Executable, Result, select

from db.schema.data import instances
from db.schema.work import runs
from db.splits import holds


def without_loops(connection: Connection, query: Executable) -> Result[*tuple[Any, ...]]:
    """Execute a join by reading each table once. Any range of numbers must be given for both."""
    if connection.dialect.name == "sqlite":  # which always looks rows up by their keys
        return connection.execute(query)
    connection.exec_driver_sql("SET LOCAL enable_nestloop = off")
    result = connection.execute(query)
    connection.exec_driver_sql("SET LOCAL enable_nestloop TO DEFAULT")
    return result


def in_splits(dataset_id: int, splits: str | None) -> list[ColumnElement[bool]]:
    """Conditions that keep the runs in those splits, by looking up each one's instance."""
    own = instances.c.dataset_id == dataset_id, instances.c.number == runs.c.number
    is_chosen = select(holds(splits)).where(*own).correlate_except(instances).scalar_subquery()
    return [is_chosen] if splits else []
