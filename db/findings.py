"""A check's results, added up over its jobs."""

from collections.abc import Sequence

from sqlalchemy import BigInteger, Connection, case, cast, func, select

from db.catalog import Record
from db.schema.checks import COUNTS, SUMS, check_counts, check_findings


def counts(connection: Connection, check_id: int, *, by: str = "depth") -> Sequence[Record]:
    """For each region, heuristic and depth, or `by` "split" over the states that have a depth."""
    each = check_counts.c
    groups = each.region, each.position, each[by]
    errors = each.absolute_error_sum
    # Release 0.1.0 kept neither errors nor splits, and a sum over some of the rows would mislead.
    whole_sum = case((func.count(errors) == func.count(), func.sum(errors)))
    return connection.execute(
        select(*groups)
        .add_columns(*(cast(func.sum(each[name]), BigInteger).label(name) for name in COUNTS))
        .add_columns(*(func.sum(each[name]).label(name) for name in SUMS))
        .add_columns(func.min(each.lowest).label("lowest"), func.max(each.highest).label("highest"))
        .add_columns(whole_sum.label(errors.name))
        .where(each.check_id == check_id, *([each.depth.is_not(None)] if by == "split" else []))
        .group_by(*groups)
        .order_by(*groups)
    ).all()


def findings(connection: Connection, check_id: int) -> Sequence[Record]:
    """The shallowest example of each finding, with its `total` and the `greatest` of its sizes."""
    each = check_findings.c
    groups = [each.region, each.position, each.kind, each.other]
    by_depth = [each.cost.nulls_last(), each.first_number, each.number]
    ranked = (
        select(check_findings)
        .add_columns(
            cast(func.sum(each["count"]).over(partition_by=groups), BigInteger).label("total")
        )
        .add_columns(func.max(each.worst).over(partition_by=groups).label("greatest"))
        .add_columns(func.row_number().over(partition_by=groups, order_by=by_depth).label("place"))
        .where(each.check_id == check_id)
        .subquery()
    )
    return connection.execute(select(ranked).where(ranked.c.place == 1)).all()
