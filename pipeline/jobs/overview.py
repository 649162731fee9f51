"""The state of all work, for `hstar status`. To start quickly, it imports nothing that searches."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from db import catalog, checks, manifest, merges, progress, splits
from db.engine import Database
from db.ledger import Scope
from db.progress import Trouble, Worker
from db.records import LABELS, Check, Dataset
from pipeline.text import shortened

_LONGEST_INSTANCE = 200


class Status(NamedTuple):
    """How far a dataset's experiments have got, or a check has."""

    name: str
    puzzle: str
    source: str
    size: int
    state: str
    finished: int
    total: int
    """Instances times experiments."""
    jobs: dict[str, int]
    per_second: float | None
    seconds_left: float | None
    incomplete: str | None = None
    """What a shard or a partial merge has and lacks. The counts are of what it has."""


class Overview(NamedTuple):
    datasets: list[Status]
    checks: list[Status]
    builds: dict[str, float | None]
    workers: Sequence[Worker]
    troubles: Sequence[Trouble]
    errors: list[str]
    """What users' functions did to end their checks, and merges that have not ended."""
    is_stranded: bool
    """Work is queued, and no worker that would take it is alive."""

    @property
    def work(self) -> list[Status]:
        return [*self.datasets, *self.checks]


def named(database: Database, name: str | None) -> tuple[Sequence[Dataset], tuple[int, ...]]:
    """The dataset or the table of that name, or with no name all of both."""
    with database.read() as connection:
        if name is None:
            tables = manifest.all_tables(connection)
            return catalog.all_datasets(connection), tuple(table.id for table in tables)
        table = manifest.find_table(connection, name)
        if table and not catalog.find_dataset(connection, name):
            return [], (table.id,)
        return [catalog.dataset_or_part(connection, name)], ()


def scope_of(
    connection: Connection,
    datasets: Sequence[Dataset],
    table_ids: tuple[int, ...] = (),
    *,
    everything: bool = False,
) -> Scope:
    """With `everything`, also the checks of complete spaces, which belong to no dataset."""
    experiments = [e for d in datasets for e in catalog.experiments_of(connection, d.id)]
    found = checks.of_datasets(connection, None if everything else [d.id for d in datasets])
    return Scope(tuple(e.id for e in experiments), table_ids, tuple(check.id for check in found))


def overview(database: Database, name: str | None) -> Overview:
    """The work on the dataset or the table of that name, or on everything."""
    datasets, table_ids = named(database, name)
    with database.read() as connection:
        scope = scope_of(connection, datasets, table_ids, everything=name is None)
        backlog, workers = progress.backlog(connection, scope), progress.live_workers(connection)
        found = [check for n in scope.check_ids if (check := checks.by_id(connection, n))]
        return Overview(
            [_dataset_status(connection, dataset) for dataset in datasets],
            [_check_status(connection, check) for check in found],
            backlog.builds,
            workers,
            progress.troubles(connection, scope),
            [f"check {check.id} failed: {check.error}" for check in found if check.error]
            + merges.warnings(connection, name),
            bool(progress.unserved(connection, scope)),
        )


def describe_trouble(job: Trouble) -> str:
    subject = f"numbers {job.first_number} to {job.last_number}"
    if job.table:
        subject = f"table {job.table}"
    elif job.kind == "check":
        subject = f"check of {subject if job.last_number else 'the states near the goal'}"
    else:
        if job.instance is not None:
            subject = f"number {job.first_number}: {shortened(job.instance, _LONGEST_INSTANCE)}"
        experiment = [] if job.experiment == LABELS else [job.experiment]
        subject = ", ".join(map(str, [job.dataset, *experiment, subject]))
    if job.state == "failed":
        return f"job {job.id} ({subject}) failed: {str(job.error).splitlines()[0]}"
    return f"job {job.id} ({subject}) waits: {job.refusal}"


def _dataset_status(connection: Connection, dataset: Dataset) -> Status:
    experiments = catalog.experiments_of(connection, dataset.id)
    scope = Scope(tuple(experiment.id for experiment in experiments))
    labelling = catalog.labelling_of(connection, dataset.id)
    # The labels cover every instance. Another experiment covers those that it was run on.
    others = [each for each in experiments if not each.makes_labels]
    in_runs = sum(splits.count(connection, dataset.id, e.splits, e.planned) for e in others)
    held = dataset.stored if dataset.lacks else dataset.size
    subject = dataset.name, dataset.puzzle, dataset.source, dataset.size
    planned = min(labelling.planned, held)
    status = _status(connection, scope, subject, in_runs + planned, in_runs + held)
    if not planned and status.jobs["done"]:  # rows are arriving, so the jobs do not add up
        pending = catalog.label_counts(connection, dataset).get("pending", 0)
        status = status._replace(finished=in_runs + dataset.stored - pending)
    if dataset.lacks:
        state = status.state if status.state != "done" else "incomplete"
        status = status._replace(state=state, incomplete=dataset.shortfall)
    return status


def _check_status(connection: Connection, check: Check) -> Status:
    name = f"check {check.id} of {check.dataset or 'every state'}"
    subject = name, check.puzzle, "dataset" if check.dataset else "all", check.size
    status = _status(connection, Scope(check_ids=(check.id,)), subject, check.size, check.size)
    return status._replace(state="failed", finished=0) if check.error else status


def _status(
    connection: Connection,
    scope: Scope,
    subject: tuple[str, str, str, int],
    planned: int,
    total: int,
) -> Status:
    backlog = progress.backlog(connection, scope)
    states = [s for s in ("running", "queued", "failed", "cancelled") if s in backlog.jobs]
    rate = progress.rate(connection, scope) if "running" in states else None
    return Status(
        *subject,
        "planning" if planned < total else (*states, "done")[0],
        planned - backlog.instances,
        total,
        {"done": progress.done_jobs(connection, scope), **backlog.jobs},
        rate,
        backlog.instances / rate if rate else None,
    )
