"""Runs that cannot all be right. Every check and report looks for them."""

from typing import NamedTuple

from sqlalchemy import Connection

from db import evidence
from pipeline.reports.table import ReportTable
from pipeline.search.domain import Domain
from pipeline.text import number, plural


class Contradictions(NamedTuple):
    instances: int
    table: ReportTable


def contradictions(
    connection: Connection, dataset_id: int, domain: Domain
) -> Contradictions | None:
    count, runs = evidence.contradictions(connection, dataset_id, maximises=domain.maximises)
    if not count:
        return None
    measure = domain.measure
    title = f"ERROR: runs disagree on the optimal {measure} of {plural(count, domain.noun)}"
    headers = ["number", "state", "experiment", "status", measure, "bound"]
    # In full, since two costs may differ only in a late digit.
    rows = [[*run[:4], *(None if n is None else number(n) for n in run[4:])] for run in runs]
    note = "A solver, a table or the store is at fault. Trust no figure until this is explained."
    return Contradictions(count, ReportTable("contradictions", title, headers, rows, note))
