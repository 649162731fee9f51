"""Runs that cannot all be right. Every check and report looks for them."""

from typing import NamedTuple

from sqlalchemy import Connection

from db import evidence
from pipeline.analysis.checks.wording import measure_of, noun_of
from pipeline.analysis.table import Table, plural
from pipeline.search.world import World, number


class Contradictions(NamedTuple):
    instances: int
    table: Table


def contradictions(connection: Connection, dataset_id: int, world: World) -> Contradictions | None:
    count, runs = evidence.contradictions(connection, dataset_id, maximises=world.maximises)
    if not count:
        return None
    measure = measure_of(world)
    title = f"ERROR: runs disagree on the optimal {measure} of {plural(count, noun_of(world))}"
    headers = ["number", "state", "experiment", "status", measure, "bound"]
    # In full, since two costs may differ only in a late digit.
    rows = [[*run[:4], *(None if n is None else number(n) for n in run[4:])] for run in runs]
    note = "A solver, a table or the store is at fault. Trust no figure until this is explained."
    return Contradictions(count, Table("contradictions", title, headers, rows, note))
