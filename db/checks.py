"""Checks in the store: making and replacing them, and the rows that their jobs write and read."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, exists, insert, select, update

from db.bulk import insert_if_absent, insert_rows
from db.clock import now
from db.errors import storable
from db.records import Check, fetch, fetch_one
from db.schema.checks import (
    check_counts,
    check_estimates,
    check_findings,
    check_heuristics,
    check_predictions,
    check_tables,
    checks,
)
from db.schema.data import datasets
from db.schema.work import jobs
from db.splits import members

Rows = Sequence[tuple[Any, ...]]

_KEYS_PER_QUERY = 10_000
_PLAIN_PDB = re.compile(r"(?:^|[ (*,])pdb(?:$|[ ),])")
"""`pdb` in a formula, with no tables named. Only its check says which tables it means."""
_IS_UNFINISHED = exists().where(jobs.c.check_id == checks.c.id, jobs.c.state != "done")
_CHECKS = select(checks, datasets.c.name.label("dataset"), _IS_UNFINISHED.label("is_unfinished"))
_CHECKS = _CHECKS.outerjoin(datasets).order_by(checks.c.id)


class CheckedHeuristic(NamedTuple):
    position: int
    name: str
    identity: str
    formula: str
    is_current: bool
    given: str | None
    """As it was typed. Release 0.1.0 kept that as its name."""
    remaining_splits: str | None = None
    """The splits in which this check of it is still the latest, once another has taken some."""


def find(connection: Connection, fingerprint: str) -> Check | None:
    return fetch_one(connection, Check, _CHECKS.where(checks.c.fingerprint == fingerprint))


def by_id(connection: Connection, check_id: int) -> Check | None:
    return fetch_one(connection, Check, _CHECKS.where(checks.c.id == check_id))


def of_datasets(connection: Connection, dataset_ids: Sequence[int] | None) -> Sequence[Check]:
    """With None, every check, those of complete spaces too."""
    chosen = [] if dataset_ids is None else [checks.c.dataset_id.in_(dataset_ids)]
    return fetch(connection, Check, _CHECKS.where(*chosen))


def of_subject(
    connection: Connection, dataset_id: int | None, puzzle: str, goal: str | None
) -> Sequence[Check]:
    """The checks of one dataset, or of one complete space."""
    return fetch(connection, Check, _CHECKS.where(*_subject(dataset_id, puzzle, goal)))


def heuristics_of(connection: Connection, check_id: int) -> list[CheckedHeuristic]:
    query = select(check_heuristics).where(check_heuristics.c.check_id == check_id)
    return fetch(connection, CheckedHeuristic, query.order_by(check_heuristics.c.position))


def ensure(connection: Connection, **settings: Any) -> Check:
    insert_if_absent(connection, checks, created_at=now(), **settings)
    check = find(connection, settings["fingerprint"])
    assert check
    return check


def add_heuristics(
    connection: Connection, check_id: int, added: Iterable[CheckedHeuristic]
) -> None:
    rows = [{"check_id": check_id, **heuristic._asdict()} for heuristic in added]
    connection.execute(insert(check_heuristics), rows)


def link(connection: Connection, check_id: int, table_ids: Iterable[int]) -> None:
    insert_rows(connection, check_tables, [(check_id, table_id) for table_id in table_ids])


def make_current(connection: Connection, check: Check) -> None:
    """Let the views show this check's heuristics, and drop the checks that it leaves useless."""
    each = check_heuristics.c
    rivals = select(checks.c.id).where(
        checks.c.id != check.id, *_subject(check.dataset_id, check.puzzle, check.goal)
    )
    own = update(check_heuristics).where(each.check_id == check.id)
    connection.execute(own.values(is_current=True, remaining_splits=None))
    for rival in of_subject(connection, check.dataset_id, check.puzzle, check.goal):
        if rival.id != check.id:
            _supersede(connection, rival, check)

    def has(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
        return exists().where(each.check_id == checks.c.id, *conditions)

    # An unfinished check of a file that was since edited could never be finished.
    ours = check_heuristics.alias("ours")
    edited = exists().where(
        ours.c.check_id == check.id, ours.c.name == each.name, ours.c.identity != each.identity
    )
    is_running = exists().where(jobs.c.check_id == checks.c.id, jobs.c.state == "running")
    useless = ~has(each.is_current) | (_IS_UNFINISHED & has(edited))
    for check_id in connection.scalars(rivals.where(useless, ~is_running)).all():
        remove(connection, check_id)


def take_place(connection: Connection, check: Check) -> None:
    """Fit in a check from another store. Of two of one heuristic, the later stays in the views."""
    subject = _subject(check.dataset_id, check.puzzle, check.goal)
    by_age = _CHECKS.where(*subject).order_by(None).order_by(checks.c.created_at, checks.c.id)
    rivals = fetch(connection, Check, by_age)
    place = [rival.id for rival in rivals].index(check.id)
    for earlier in rivals[:place]:
        _supersede(connection, earlier, check)
    for later in rivals[place + 1 :]:
        _supersede(connection, check, later)


def _supersede(connection: Connection, earlier: Check, later: Check) -> None:
    """Hide each heuristic of `earlier` in the splits where `later` has one of the same name.

    It is hidden in all splits if that name now means another heuristic.
    """
    latest = {each.name: each for each in heuristics_of(connection, later.id) if each.is_current}
    for old in heuristics_of(connection, earlier.id):
        if not (old.is_current and (new := latest.get(old.name))):
            continue
        has_other_tables = _PLAIN_PDB.search(new.identity) and earlier.patterns != later.patterns
        knows_splits = old.given is not None  # unlike release 0.1.0
        held = members(old.remaining_splits or earlier.splits)
        left = [s for s in held if s not in members(new.remaining_splits or later.splits)]
        if old.identity != new.identity or has_other_tables or not (knows_splits and left):
            retire(connection, earlier.id, old.position)
        elif len(left) < len(held):
            _change(connection, earlier.id, old.position, remaining_splits=" ".join(left))


def retire(connection: Connection, check_id: int, position: int) -> None:
    """Take one of its heuristics out of the views."""
    _change(connection, check_id, position, is_current=False)


def _change(connection: Connection, check_id: int, position: int, **values: Any) -> None:
    own = check_heuristics.c.check_id == check_id, check_heuristics.c.position == position
    connection.execute(update(check_heuristics).where(*own).values(**values))


def restart(connection: Connection, check_id: int, inputs: str | None) -> None:
    """Drop its jobs and what they found. A worker whose job is deleted can store nothing."""
    for table in (jobs, check_estimates, check_counts, check_findings):
        connection.execute(delete(table).where(table.c.check_id == check_id))
    connection.execute(update(checks).where(checks.c.id == check_id).values(inputs=inputs))


def remove(connection: Connection, check_id: int) -> None:
    # Jobs first, in the order in which workers lock rows.
    connection.execute(delete(jobs).where(jobs.c.check_id == check_id))
    connection.execute(delete(checks).where(checks.c.id == check_id))


def abandon(connection: Connection, check_id: int, error: str) -> None:
    """The user's code is at fault, so no other job would fare better."""
    first = checks.c.id == check_id, checks.c.error.is_(None)
    connection.execute(update(checks).where(*first).values(error=storable(error)))
    connection.execute(delete(jobs).where(jobs.c.check_id == check_id, jobs.c.state == "queued"))


def state_key(state: str) -> bytes:
    return hashlib.blake2b(state.encode(), digest_size=16).digest()


def store_predictions(connection: Connection, check_id: int, file: int, rows: Rows) -> None:
    insert_rows(connection, check_predictions, [(check_id, file, *row) for row in rows])


def predictions(
    connection: Connection, check_id: int, file: int, states: Sequence[str | None]
) -> list[float | None]:
    each, found = check_predictions.c, {}
    keys = [state_key(state) if state else b"" for state in states]
    query = select(each.state_key, each.value).where(each.check_id == check_id, each.file == file)
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        piece = query.where(each.state_key.in_(keys[start : start + _KEYS_PER_QUERY]))
        found.update({key: value for key, value in connection.execute(piece)})  # noqa: C416
    return [found.get(key) for key in keys]


def store_results(
    connection: Connection,
    estimates: Rows,
    counts: Sequence[dict[str, Any]],
    findings: Sequence[dict[str, Any]],
) -> None:
    insert_rows(connection, check_estimates, estimates)
    for table, rows in ((check_counts, counts), (check_findings, findings)):
        names = table.columns.keys()
        insert_rows(connection, table, [tuple(map(row.get, names)) for row in rows])


def _subject(dataset_id: int | None, puzzle: str, goal: str | None) -> list[ColumnElement[bool]]:
    return [checks.c.dataset_id == dataset_id, checks.c.puzzle == puzzle, checks.c.goal == goal]
