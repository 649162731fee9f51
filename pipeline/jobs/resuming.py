"""Carry on with work that is in the ledger already, for `hstar resume` and `hstar retry`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from db import catalog, checks, progress, upkeep
from db.catalog import Record
from db.engine import Database
from db.migrate import open_database
from pipeline.checks import submit as submit_checks
from pipeline.checks.audit import domain_of_check, formulas_of
from pipeline.datasets import producer
from pipeline.errors import InputError, UnfitHostError
from pipeline.jobs import experiments, queueing
from pipeline.jobs.relabelling import require_true_labels
from pipeline.jobs.submit import Submission, carry_on, load_code, named, require_broker
from pipeline.jobs.user_code import UserCode
from pipeline.search.domains.tiles.patterns import partitions
from pipeline.search.formulas import coded
from pipeline.search.plugins import Plugins
from pipeline.settings import Settings


def resubmit(settings: Settings, name: str | None, states: Sequence[str]) -> Submission:
    """Of a dataset or a table, or of everything, revive the jobs in `states`."""
    require_broker(settings)
    database = open_database(settings.db)
    datasets, table_ids = named(database, name)
    with database.read() as connection:
        every = checks.of_datasets(connection, [each.id for each in datasets] if name else None)
    unfinished = [check for check in every if check.is_unfinished]

    pairs, obstacles = [], []
    for dataset in datasets:
        is_checked = any(check.dataset_id == dataset.id for check in unfinished)
        try:
            _renew_experiments(settings, database, dataset, is_checked=is_checked)
        except InputError as error:
            obstacles.append(str(error))  # which need not hold up the other datasets
            unfinished = [check for check in unfinished if check.dataset_id != dataset.id]
            continue
        obstacle = _finish_storing(settings, database, dataset)
        obstacles += [obstacle] if obstacle else []
        with database.write() as connection:
            for experiment in catalog.experiments_of(connection, dataset.id):
                pairs.append((dataset, experiment))
                # Only `run` extends another experiment to the rows of an extended dataset.
                if not obstacle and (experiment.name == catalog.LABELS or not experiment.planned):
                    queueing.queue_experiment(connection, dataset, experiment)
    for check in unfinished:
        _renew_check(settings, database, check)

    submission = carry_on(settings, database, pairs, table_ids, states)
    scope = replace(submission.scope, check_ids=tuple(check.id for check in unfinished))
    with database.write() as connection:
        upkeep.revive(connection, scope, states)
    memory = max([submission.memory_per_process, *map(submit_checks.memory_of, unfinished)])
    size = submission.instances + sum(check.size for check in unfinished)
    return Submission(database, scope, size, memory, obstacles)


def _finish_storing(settings: Settings, database: Database, dataset: Record) -> str | None:
    """Returns why that cannot be done."""
    if dataset.stored < dataset.size:
        try:
            with database.read() as connection:
                domain = producer.domain_of(connection, dataset, Plugins(settings.plugins))
            producer.store(database, dataset, producer.source_of(dataset, domain), lambda _: None)
        except (InputError, UnfitHostError) as error:
            return str(error)
    return None


def _renew_experiments(
    settings: Settings, database: Database, dataset: Record, *, is_checked: bool
) -> None:
    """Hold the dataset's unfinished work to the users' code as it is today.

    Where this host was not given that code, the workers that were hold it to its recorded inputs.
    """
    with database.read() as connection:
        labelling, *others = catalog.experiments_of(connection, dataset.id)
        is_adding = labelling.planned < dataset.size or progress.has_work(connection, labelling.id)
        others = [e for e in others if not e.planned or progress.has_work(connection, e.id)]
        if not (settings.plugins and (is_adding or others or is_checked)):
            return
        domain = producer.domain_of(connection, dataset, Plugins(settings.plugins))
    with suppress(UnfitHostError):
        require_true_labels(database, dataset, domain, Plugins(settings.plugins), adding=is_adding)
    for old in others:
        method, partition = experiments.method_of(old), partitions.described(old.patterns or "")
        with suppress(UnfitHostError):
            if code := load_code(settings, database, dataset, domain, old.heuristic):
                with database.write() as connection:
                    new = experiments.register_run(connection, dataset, method, partition, code)
                    queueing.set_limits(connection, new, experiments.limits_of(old))


def _renew_check(settings: Settings, database: Database, check: Record) -> None:
    # Where this host lacks the code or cannot load it, a job will say so.
    with suppress(InputError, UnfitHostError):
        with database.read() as connection:
            plugins, heuristics = Plugins(settings.plugins), coded(formulas_of(connection, check))
            domain = domain_of_check(connection, check, plugins)
            code = UserCode(connection, check.dataset_id, domain, heuristics, plugins)
        with database.write() as connection:
            submit_checks.renew(connection, check, code)
