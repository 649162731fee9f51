"""Runs that cannot all be right. Every check and report looks for them."""

from typing import NamedTuple

from sqlalchemy import Connection

from db import evidence
from pipeline.checks.wording import measure_of, noun_of
from pipeline.reports.table import Table
from pipeline.search.domain import Domain
from pipeline.text import number, plural


class Contradictions(NamedTuple):
    instances: int
    table: Table


def contradictions(
    connection: Connection, dataset_id: int, domain: Domain
) -> Contradictions | None:
    count, runs = evidence.contradictions(connection, dataset_id, maximises=domain.maximises)
    if not count:
        return None
    measure = measure_of(domain)
    title = f"ERROR: runs disagree on the optimal {measure} of {plural(count, noun_of(domain))}"
    headers = ["number", "state", "experiment", "status", measure, "bound"]
    # In full, since two costs may differ only in a late digit.
    rows = [[*run[:4], *(None if n is None else number(n) for n in run[4:])] for run in runs]
    note = "A solver, a table or the store is at fault. Trust no figure until this is explained."
    return Contradictions(count, Table("contradictions", title, headers, rows, note))
