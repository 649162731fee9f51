"""A check's results, added up over its jobs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, Table, case, cast, func, select, true

from db.records import fetch
from db.schema.checks import COUNTS, SUMS, check_counts, check_findings


class Counts(NamedTuple):
    """How one heuristic fared on the states of one zone, and of one depth or split."""

    zone: str
    position: int
    group: Any
    states: int
    missing: int
    undecided: int
    edges: int
    unchecked_edges: int
    exact: int
    judged: int
    estimate_sum: float
    cost_sum: float
    absolute_error_sum: float | None
    optimal_moves: float
    lowest: float
    highest: float


class Finding(NamedTuple):
    """A violation, or how one heuristic compares with the `other`, and its shallowest example."""

    zone: str
    position: int
    kind: str
    other: int | None
    total: int
    greatest: float
    state: str
    number: int | None
    path: str | None
    cost: float | None
    is_optimal: bool
    estimate: float
    other_estimate: float
    successor: str | None
    edge_cost: float


def counts(
    connection: Connection, check_id: int, splits: str | None = None, *, by: str = "depth"
) -> list[Counts]:
    """For each zone, heuristic and depth, or `by` "split" over the states that have a depth."""
    each = check_counts.c
    groups = each.region, each.position, each[by]
    errors = each.absolute_error_sum
    # Release 0.1.0 kept neither errors nor splits, and a sum over some of the rows would mislead.
    whole_sum = case((func.count(errors) == func.count(), func.sum(errors)))
    query = (
        select(each.region.label("zone"), each.position, each[by].label("group"))
        .add_columns(*(cast(func.sum(each[name]), BigInteger).label(name) for name in COUNTS))
        .add_columns(*(func.sum(each[name]).label(name) for name in SUMS))
        .add_columns(func.min(each.lowest).label("lowest"), func.max(each.highest).label("highest"))
        .add_columns(whole_sum.label(errors.name))
        .where(each.check_id == check_id, *([each.depth.is_not(None)] if by == "split" else []))
        .where(_in(check_counts, splits))
        .group_by(*groups)
        .order_by(*groups)
    )
    return fetch(connection, Counts, query)


def findings(connection: Connection, check_id: int, splits: str | None = None) -> Sequence[Finding]:
    """The shallowest example of each finding, with its `total` and the `greatest` of its sizes."""
    each = check_findings.c
    groups = [each.region, each.position, each.kind, each.other]
    by_depth = [each.cost.nulls_last(), each.first_number, each.number]
    ranked = (
        select(check_findings, each.region.label("zone"))
        .add_columns(
            cast(func.sum(each["count"]).over(partition_by=groups), BigInteger).label("total")
        )
        .add_columns(func.max(each.worst).over(partition_by=groups).label("greatest"))
        .add_columns(func.row_number().over(partition_by=groups, order_by=by_depth).label("place"))
        .where(each.check_id == check_id, _in(check_findings, splits))
        .subquery()
    )
    return fetch(connection, Finding, select(ranked).where(ranked.c.place == 1))


def _in(table: Table, splits: str | None) -> ColumnElement[bool]:
    """The states beyond a dataset's own are in no split, and always count."""
    return (
        true() if splits is None else (table.c.region != "own") | table.c.split.in_(splits.split())
    )
