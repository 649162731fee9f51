"""Copy instances and runs, a page to a transaction.

Rows are matched by their numbers, and only those that are missing or better are written. So the
order of the parts does not matter, and a merge needs no record of how far it got.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, select

from db import catalog, copying, progress, storing
from db.bulk import insert_columns
from db.copying import Record
from db.engine import Database
from db.errors import StoreError
from db.schema.work import experiments, jobs, runs
from db.storing import Columns
from pipeline.datasets.producer import IDENTITY
from pipeline.errors import InputError
from pipeline.merging import replay
from pipeline.merging.parts import Part
from pipeline.merging.provenance import adopt_jobs
from pipeline.search.domain import Domain

_ROUNDING = 1e-9
_JOBS_AT_ONCE = 10_000


class _Page(NamedTuple):
    instances: Columns
    runs: Columns
    jobs: dict[int, Record]


class _Answer(NamedTuple):
    """What a run proves. The fields are columns of `runs`."""

    status: str
    cost: float | None
    lower_bound: float | None
    upper_bound: float | None

    def contradicts(self, other: "_Answer") -> bool:
        """Whether no optimum fits what both have proven."""
        if "unsolvable" in (self.status, other.status):
            return self.cost is not None or other.cost is not None
        lowers = [each.lower_bound for each in (self, other)]
        uppers = [each.upper_bound for each in (self, other)]
        costs = [each.cost for each in (self, other) if each.status == "optimal"]
        least = max((each for each in lowers + costs if each is not None), default=-math.inf)
        most = min((each for each in uppers + costs if each is not None), default=math.inf)
        return least > most and not math.isclose(least, most, rel_tol=_ROUNDING)

    def improves_on(self, other: "_Answer") -> bool:
        """As in any store, only a `limit` row is ever replaced."""
        return other.status == "limit" and (self.status != "limit" or self._gap < other._gap)

    @property
    def _gap(self) -> tuple[float, float]:
        return -(self.lower_bound or 0), math.inf if self.upper_bound is None else self.upper_bound


class Copied(NamedTuple):
    added: int
    """Runs that were new or better."""
    pending: int
    """Instances for which the part has no run."""


def copy_rows(
    database: Database,
    part: Part,
    domain: Domain,
    theirs: Record,
    ours: Record,
    report: Callable[[int], None],
) -> Copied:
    """Copy the runs of one experiment, and any instances that are missing."""
    added = pending = 0
    for page in _ahead(_pages(part, domain, theirs)):
        with _transaction(database, ours["id"]) as connection:
            dataset = storing.lock(connection, ours["dataset_id"])
            held = held_already(connection, part, dataset.id, page.instances)
            is_new = [number not in held for number in page.instances["number"]]
            chosen = _worth_writing(connection, part, ours["id"], page.runs, held)
            if any(is_new) or chosen["number"]:
                catalog.unplan(connection, ours["id"])
                storing.add(connection, dataset, storing.where(page.instances, is_new))
                _write(connection, ours["id"], chosen, page.jobs, held)
        added += len(chosen["number"])
        pending += len(is_new) - len(page.runs["number"])
        report(len(is_new))
    return Copied(added, pending)


@contextmanager
def _transaction(database: Database, experiment_id: int) -> Iterator[Connection]:
    """SQLite's foreign keys cost a third of the time, so they are on only if jobs may go."""
    with database.write(foreign_keys=False) as connection:
        if not copying.records(connection, experiments, experiments.c.id == experiment_id):
            raise StoreError("what was being merged has been removed from this store")
        if not progress.has_work(connection, experiment_id):
            yield connection
            return
    with database.write() as connection:
        yield connection


def held_already(connection: Connection, part: Part, dataset_id: int, page: Columns) -> set[int]:
    """The numbers of the page that the dataset has. Raises if it has another instance there."""
    held = storing.held_among(connection, dataset_id, page["number"], *IDENTITY)
    if held:
        theirs = set(zip(*(page[name] for name in ("number", *IDENTITY)), strict=True))
        if different := set(map(tuple, held)) - theirs:
            number = min(row[0] for row in different)
            raise _refusal(
                part, number, "it is another instance than the one with that number here"
            )
    return {row[0] for row in held}


def _ahead(pages: Iterator[_Page]) -> Iterator[_Page]:
    """Each page is read and replayed while the database is busy with the one before."""
    reader = ThreadPoolExecutor(1)
    try:
        coming = reader.submit(next, pages, None)
        while page := coming.result():
            coming = reader.submit(next, pages, None)
            yield page
    finally:
        reader.shutdown(wait=False)


def _pages(part: Part, domain: Domain, experiment: Record) -> Iterator[_Page]:
    for page in part.pages():
        numbers, states = page["number"], page["state"]
        span = runs.c.number.between(numbers[0], numbers[-1])
        found = part.origin.columns(runs, runs.c.experiment_id == experiment["id"], span)
        if found["number"] != numbers:
            by_number = dict(zip(numbers, states, strict=True))
            # A store that is at work may have gained instances since they were read.
            found = storing.where(found, [number in by_number for number in found["number"]])
            states = [by_number[number] for number in found["number"]]
        for row, fault in replay.faults(domain, states, found) if states else ():
            raise _refusal(part, found["number"][row], fault)
        yield _Page(page, found, _jobs(part, found))


def _jobs(part: Part, found: Columns) -> dict[int, Record]:
    ids, cited = sorted(set(found["job_id"])), dict[int, Record]()
    for start in range(0, len(ids), _JOBS_AT_ONCE):
        some = jobs.c.id.in_(ids[start : start + _JOBS_AT_ONCE]), jobs.c.state == "done"
        cited |= {job["id"]: job for job in part.origin.records(jobs, *some)}
    for lost in set(ids) - cited.keys():
        number = found["number"][found["job_id"].index(lost)]
        raise _refusal(part, number, "no finished job made its run")
    return cited


def _worth_writing(
    connection: Connection, part: Part, experiment_id: int, found: Columns, held: set[int]
) -> Columns:
    if not held:
        return found
    query = select(*runs.c["number", *_Answer._fields]).where(runs.c.experiment_id == experiment_id)
    rows = storing.rows_among(connection, query, runs.c.number, sorted(held))
    ours = {row[0]: row[1:] for row in rows}

    def is_wanted(number: int, *answer: Any) -> bool:
        if number not in ours or ours[number] == answer:
            return number not in ours
        new, old = _Answer(*answer), _Answer(*ours[number])
        if new.contradicts(old):
            raise _refusal(part, number, "what it proves contradicts the result here")
        return new.improves_on(old)

    columns = (found[name] for name in ("number", *_Answer._fields))
    return storing.where(found, list(map(is_wanted, *columns)))


def _write(
    connection: Connection,
    experiment_id: int,
    chosen: Columns,
    cited: dict[int, Record],
    held: set[int],
) -> None:
    if replaced := held.intersection(chosen["number"]):
        listed = storing.among(connection, runs.c.number, replaced)
        connection.execute(delete(runs).where(runs.c.experiment_id == experiment_id, listed))
    ids = adopt_jobs(connection, experiment_id, [cited[n] for n in sorted(set(chosen["job_id"]))])
    renumbered = {**chosen, "job_id": list(map(ids.__getitem__, chosen["job_id"]))}
    insert_columns(connection, runs, renumbered, experiment_id=experiment_id)


def _refusal(part: Part, number: int, why: str) -> InputError:
    return InputError(
        f"{part.origin.name}: number {number} of {part.dataset.name!r} is refused: {why}"
    )
