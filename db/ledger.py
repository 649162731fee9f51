"""One job's life: claimed, kept alive, and then finished or given back.

A claim raises the job's epoch, and every later change is fenced by that epoch. So a duplicate
message does nothing, and a worker that lost its lease can write nothing.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    and_,
    case,
    exists,
    false,
    insert,
    literal,
    or_,
    select,
    true,
    update,
)

from db.clock import now
from db.errors import storable
from db.schema.checks import check_tables
from db.schema.work import experiment_tables, experiments, jobs

PROTOCOL = 3
"""Raised when a job would mean something else to an older worker, as a piece would if the
duplicate automaton or the hash of the shares changed."""
PROTOCOLS = range(2, PROTOCOL + 1)
"""The protocols whose jobs this version can do."""

KINDS = ("build", "solve", "check")
MOST_FAILURES = 3
LIMITS = ("max_nodes", "max_seconds", "max_cost", "max_bytes")

_RETRY_SECONDS = 1
_REFUSAL_SECONDS = 3
_GIVEN_BACK = {"lease_until": None, "published_at": None, "progress": None, "refusal": None}


class LeaseLostError(Exception):
    """The job was cancelled, removed or given to another worker."""


class Span(NamedTuple):
    """A range of instance numbers, and how many in it are to be solved."""

    first_number: int
    last_number: int
    size: int

    @classmethod
    def of(cls, numbers: Sequence[int]) -> "Span":
        return cls(numbers[0], numbers[-1], len(numbers))


class Claimant(NamedTuple):
    worker: str
    host: str
    pid_space: str
    pid: int
    version: str


@dataclass(frozen=True)
class Job:
    id: int
    epoch: int
    kind: str
    protocol: int
    failures: int
    table_id: int
    experiment_id: int
    check_id: int
    first_number: int
    last_number: int
    parent_id: int
    first_share: int
    last_share: int
    max_nodes: int | None
    max_seconds: float | None
    max_cost: float | None
    max_bytes: int | None


@dataclass(frozen=True)
class Scope:
    """Some experiments, tables and checks, and with them the builds that they wait for."""

    experiment_ids: tuple[int, ...] = ()
    table_ids: tuple[int, ...] = ()
    check_ids: tuple[int, ...] = ()

    @property
    def own(self) -> ColumnElement[bool]:
        return or_(
            jobs.c.experiment_id.in_(self.experiment_ids),
            jobs.c.table_id.in_(self.table_ids),
            jobs.c.check_id.in_(self.check_ids),
        )

    @property
    def condition(self) -> ColumnElement[bool]:
        for_experiments = select(experiment_tables.c.table_id).where(
            experiment_tables.c.experiment_id.in_(self.experiment_ids)
        )
        for_checks = select(check_tables.c.table_id).where(
            check_tables.c.check_id.in_(self.check_ids)
        )
        return or_(self.own, jobs.c.table_id.in_(for_experiments), jobs.c.table_id.in_(for_checks))


@dataclass(frozen=True, kw_only=True)
class Matching(Scope):
    """The jobs that meet a condition, and no others."""

    where: ColumnElement[bool]

    @property
    def own(self) -> ColumnElement[bool]:
        return self.where

    condition = own


ALL_JOBS, ALL_BUILDS = Matching(where=true()), Matching(where=jobs.c.kind == "build")


def only(job_id: int) -> Scope:
    return Matching(where=jobs.c.id == job_id)


TABLE_LINKS = ((experiment_tables, "experiment_id"), (check_tables, "check_id"))
"""Where a job's tables are listed, and the column that such a list shares with `jobs`."""

_builds, _pieces = jobs.alias("builds"), jobs.alias("pieces")


def waits_for_tables(rows: FromClause) -> ColumnElement[bool]:
    """`rows` are jobs, or groups of jobs that have one experiment or check."""
    return or_(
        *(
            exists().where(
                links.c[subject] == rows.c[subject],
                _builds.c.table_id == links.c.table_id,
                _builds.c.state != "done",
            )
            for links, subject in TABLE_LINKS
        )
    )


WAITS_FOR_PIECES = exists().where(_pieces.c.parent_id == jobs.c.id, _pieces.c.state != "done")
WAITS = WAITS_FOR_PIECES | waits_for_tables(jobs)
READY = and_(
    jobs.c.state == "queued",
    or_(jobs.c.not_before.is_(None), jobs.c.not_before <= now()),
    ~WAITS,
)


def add_solves(connection: Connection, experiment_id: int, spans: Iterable[Span]) -> None:
    insert_solves(connection, experiment_id, (span._asdict() for span in spans))


def insert_solves(
    connection: Connection, experiment_id: int, settings: Iterable[dict[str, Any]]
) -> None:
    """A job for each of `settings`, which are its columns."""
    shared = {"kind": "solve", "protocol": PROTOCOL, "experiment_id": experiment_id}
    if rows := [shared | each for each in settings]:
        connection.execute(insert(jobs), rows)


def add_checks(connection: Connection, check_id: int, spans: Iterable[Span]) -> None:
    shared = {"kind": "check", "protocol": PROTOCOL, "check_id": check_id}
    connection.execute(insert(jobs), [shared | span._asdict() for span in spans])


def claim(connection: Connection, scope: Scope, claimant: Claimant, lease: float) -> Job | None:
    """Take the oldest job in the scope that is ready."""
    # A build uses all of a worker's cores, so a second one is left to other workers.
    is_building = exists().where(_builds.c.state == "running", _builds.c.kind == "build")
    is_building = is_building.where(_builds.c.worker == claimant.worker)
    chosen = (
        select(jobs.c.id)
        .where(scope.condition, READY, or_(jobs.c.kind != "build", ~is_building))
        .order_by(jobs.c.id)
        .limit(1)
        .with_for_update(skip_locked=True, of=jobs)
        .correlate(None)
    )
    experiment = experiments.c.id == jobs.c.experiment_id
    row = connection.execute(
        update(jobs)
        .where(jobs.c.id == chosen.scalar_subquery(), jobs.c.state == "queued")
        .values(
            state="running",
            epoch=jobs.c.epoch + 1,
            refusal=None,
            started_at=now(),
            lease_until=now(lease),
            **claimant._asdict(),
            **{n: select(experiments.c[n]).where(experiment).scalar_subquery() for n in LIMITS},
        )
        .returning(*(jobs.c[field.name] for field in fields(Job)))
    ).first()
    return Job(*row) if row else None


def renew(connection: Connection, job: Job, lease: float, progress: float | None) -> None:
    _change(connection, job, lease_until=now(lease), progress=progress)


def hold(connection: Connection, job: Job, lease: float, reason: str) -> None:
    """Renew the lease of a job whose results cannot be stored yet, and say why."""
    _change(connection, job, lease_until=now(lease), refusal=storable(reason))


def finish(connection: Connection, job: Job, span: Span | None = None) -> None:
    """Mark the job done, in the transaction that stores its results."""
    narrowed = span._asdict() if span else {}
    _change(connection, job, state="done", finished_at=now(), **_GIVEN_BACK, **narrowed)


def narrow(connection: Connection, job: Job, span: Span) -> None:
    """Keep running, but only on `span`. Like every change here, it cannot happen twice."""
    _change(connection, job, jobs.c.size > span.size, **span._asdict())


def finish_part(connection: Connection, job: Job, span: Span) -> int:
    """Record `span` as a finished job of its own, with this one's provenance. Returns its id."""
    inherited = ("kind", "protocol", "experiment_id", "started_at", *Claimant._fields, *LIMITS)
    values: dict[str, Any] = {name: jobs.c[name] for name in inherited}
    values |= {name: literal(value) for name, value in span._asdict().items()}
    values |= {"state": literal("done"), "finished_at": now(), "has_limit_rows": false()}
    source = select(*values.values()).where(jobs.c.id == job.id)
    copy = insert(jobs).from_select(list(values), source).returning(jobs.c.id)
    return int(connection.execute(copy).scalar_one())


def release(connection: Connection, job: Job) -> None:
    """Give the job back. That costs no attempt."""
    _change(connection, job, **released())


def refuse(connection: Connection, job: Job, reason: str) -> None:
    """Leave the job to another host or a later time, and say why. That costs no attempt."""
    refusal = {"refusal": storable(reason), "not_before": now(_REFUSAL_SECONDS)}
    _change(connection, job, **released() | refusal)


def fail(connection: Connection, job: Job, error: str) -> None:
    _change(connection, job, **failed(storable(error)))


def released(state: str = "queued") -> dict[str, Any]:
    return {"state": state, **_GIVEN_BACK}


def failed(error: str | ColumnElement[str]) -> dict[str, Any]:
    return {
        **_GIVEN_BACK,
        "state": case((jobs.c.failures + 1 >= MOST_FAILURES, "failed"), else_="queued"),
        "failures": jobs.c.failures + 1,
        "error": error,
        "not_before": now(_RETRY_SECONDS),
    }


def _change(
    connection: Connection, job: Job, *conditions: ColumnElement[bool], **values: Any
) -> None:
    fence = and_(jobs.c.state == "running", jobs.c.epoch == job.epoch, *conditions)
    if not connection.execute(
        update(jobs).where(jobs.c.id == job.id, fence).values(values)
    ).rowcount:
        raise LeaseLostError
