"""Copy finished checks, each in one transaction."""

import hashlib
import json
from collections.abc import Iterator

from sqlalchemy import Connection

from db import checks, copying
from db.bulk import insert_columns, insert_if_absent
from db.copying import Origin, Record, besides
from db.engine import Database
from db.schema import metadata
from db.schema.checks import check_heuristics, check_tables
from db.schema.checks import checks as checks_table
from db.schema.work import jobs
from pipeline.merging.provenance import adopt_tables

CONTENTS = [
    table
    for table in metadata.sorted_tables
    if "check_id" in table.c and table not in (jobs, check_tables)
]


def copy_checks(
    database: Database, origin: Origin, theirs: int | None, ours: int | None
) -> Iterator[str]:
    """Copy a dataset's checks, or with no ids those of complete spaces. Yields notes."""
    for check in origin.records(checks_table, checks_table.c.dataset_id == theirs):
        done = origin.records(jobs, jobs.c.check_id == check["id"])
        if check["error"] or any(job["state"] != "done" for job in done):
            yield f"check {check['id']} in {origin.name} is not finished, and was left out"
            continue
        heuristics = origin.records(check_heuristics, check_heuristics.c.check_id == check["id"])
        key = _key(check, heuristics)
        # A fingerprint holds the ids of its own store, where it answers another question.
        copy = besides(check, "id") | {"dataset_id": ours, "fingerprint": f"{key} of {ours}"}
        with database.write() as connection:
            if key not in _keys(connection, ours):
                _add(connection, origin, check["id"], copy, done)


def _add(
    connection: Connection, origin: Origin, theirs: int, copy: Record, done: list[Record]
) -> None:
    insert_if_absent(connection, checks_table, **copy)
    added = checks.find(connection, copy["fingerprint"])
    assert added
    if checks.heuristics_of(connection, added.id):
        return  # another merge came first
    for table in CONTENTS:
        for page in origin.pages(table, table.c.check_id == theirs):
            insert_columns(connection, table, page, check_id=added.id)
    copying.add_records(connection, jobs, [job | {"check_id": added.id} for job in done])
    adopt_tables(connection, origin, check_tables, "check_id", theirs, added.id)
    checks.take_place(connection, added)


def _keys(connection: Connection, dataset_id: int | None) -> set[str]:
    def heuristics(check: Record) -> list[Record]:
        own = check_heuristics.c.check_id == check["id"]
        return copying.records(connection, check_heuristics, own)

    found = copying.records(connection, checks_table, checks_table.c.dataset_id == dataset_id)
    return {_key(check, heuristics(check)) for check in found}


def _key(check: Record, heuristics: list[Record]) -> str:
    """An identity that is the same in every store that the check has been copied to."""
    facts = [check["puzzle"], check["goal"], check["splits"], check["created_at"].isoformat()]
    facts += [each["identity"] for each in heuristics]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()
