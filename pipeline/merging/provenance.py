"""The jobs and tables that results cite, under their ids in the store that they enter."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Table

from db import copying, manifest
from db.bulk import insert_if_absent
from db.copying import Origin, Record, besides
from db.schema.work import jobs, pattern_database_values, pattern_databases
from db.storing import among

_OF_ONE_STORE = "id", "experiment_id", "has_limit_rows"


def adopt_jobs(
    connection: Connection, experiment_id: int, cited: Sequence[Record]
) -> dict[int, int]:
    """Copy the jobs that no earlier merge has brought. Returns each id here, by the id there."""

    def key(job: Record) -> tuple[Any, ...]:
        return tuple(besides(job, *_OF_ONE_STORE).values())

    firsts = among(connection, jobs.c.first_number, {job["first_number"] for job in cited})
    known = copying.records(connection, jobs, jobs.c.experiment_id == experiment_id, firsts)
    ids = {key(job): job["id"] for job in known}
    own = {"experiment_id": experiment_id, "has_limit_rows": False}
    new = [job | own for job in cited if key(job) not in ids]
    ids |= zip(map(key, new), copying.add_records(connection, jobs, new), strict=True)
    return {job["id"]: ids[key(job)] for job in cited}


def adopt_tables(
    connection: Connection, origin: Origin, links: Table, owner: str, theirs: int, ours: int
) -> None:
    """List the tables of an experiment or a check with their checksums. No file is copied."""
    for table, build in _built(origin, origin.records(links, links.c[owner] == theirs)):
        insert_if_absent(connection, pattern_databases, **besides(table, "id"))
        named = pattern_databases.c.name == table["name"]
        table_id = copying.records(connection, pattern_databases, named)[0]["id"]
        insert_if_absent(connection, jobs, **besides(build, "id") | {"table_id": table_id})
        histogram = pattern_database_values
        for bar in origin.records(histogram, histogram.c.table_id == table["id"]):
            insert_if_absent(connection, histogram, **bar | {"table_id": table_id})
        # A link to a table that this store is yet to build would make finished work wait for it.
        if manifest.table_by_id(connection, table_id).state == "done":
            insert_if_absent(connection, links, **{owner: ours, "table_id": table_id})


def _built(origin: Origin, links: Iterable[Record]) -> list[tuple[Record, Record]]:
    """Each built table and its job, ordered by name so that no two commands deadlock."""
    ids = [link["table_id"] for link in links]
    done = origin.records(jobs, jobs.c.table_id.in_(ids), jobs.c.state == "done")
    builds = {job["table_id"]: job for job in done}
    tables = origin.records(pattern_databases, pattern_databases.c.id.in_(builds))
    return [(table, builds[table["id"]]) for table in sorted(tables, key=lambda t: t["name"])]
