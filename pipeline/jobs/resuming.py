"""Carry on with work that is in the ledger already, for `hstar resume` and `hstar retry`."""

from collections.abc import Sequence
from contextlib import suppress

from db import catalog, checks, progress
from db.engine import Database
from db.ledger import Scope
from db.migrate import open_database
from db.records import Check, Dataset
from pipeline.checks import submit as submit_checks
from pipeline.checks.audit import domain_of_check, formulas_of
from pipeline.datasets import producer
from pipeline.errors import InputError, UnfitHostError
from pipeline.jobs import experiments, queueing
from pipeline.jobs.edits import follow_edits
from pipeline.jobs.overview import named
from pipeline.jobs.relabelling import require_true_labels
from pipeline.jobs.submit import Planned, Submission, carry_on, load_code, require_broker
from pipeline.search.formulas import parse
from pipeline.search.plugins import Plugins
from pipeline.search.tables import PDB, TableSet
from pipeline.settings import Settings


def resubmit(settings: Settings, name: str | None, states: Sequence[str]) -> Submission:
    """Revive the jobs in `states` of a dataset or a table, or with no name of everything."""
    require_broker(settings)
    database = open_database(settings.db)
    datasets, table_ids = named(database, name)
    for dataset in datasets:
        with suppress(InputError):  # a file that fails to load need not hold up other datasets
            follow_edits(database, dataset.name, Plugins(settings.plugins))
    with database.read() as connection:
        every = checks.of_datasets(connection, [each.id for each in datasets] if name else None)
    unfinished = [check for check in every if check.is_unfinished]

    work, obstacles = [], []
    for dataset in datasets:
        is_checked = any(check.dataset_id == dataset.id for check in unfinished)
        try:
            _renew_experiments(settings, database, dataset, is_checked=is_checked)
        except InputError as error:
            obstacles.append(str(error))  # which need not hold up the other datasets
            unfinished = [check for check in unfinished if check.dataset_id != dataset.id]
            continue
        is_stored = True
        try:
            producer.complete(database, dataset, Plugins(settings.plugins))
        except (InputError, UnfitHostError) as error:
            is_stored = False
            obstacles.append(str(error))
        with database.write() as connection:
            every_experiment = catalog.experiments_of(connection, dataset.id)
            # A large map is slow to load, and only tables need the domain.
            has_tables = any(PDB in (each.heuristic or "") for each in every_experiment)
            domain = producer.domain_of(connection, dataset.id) if has_tables else None
            for experiment in every_experiment:
                tables = experiments.tables_of(domain, experiment) if domain else TableSet()
                work.append(Planned(dataset, experiment, tables))
                # Only `run` extends another experiment to the rows of an extended dataset.
                if is_stored and (experiment.makes_labels or not experiment.planned):
                    queueing.queue_experiment(connection, *work[-1])
    memory = [_renew_check(settings, database, check) for check in unfinished]

    others = Scope(table_ids=table_ids, check_ids=tuple(check.id for check in unfinished))
    submission = carry_on(settings, database, work, others, states)
    return submission._replace(
        instances=submission.instances + sum(check.size for check in unfinished),
        memory_per_process=max([submission.memory_per_process, *memory]),
        obstacles=obstacles,
    )


def _renew_experiments(
    settings: Settings, database: Database, dataset: Dataset, *, is_checked: bool
) -> None:
    """Hold the dataset's unfinished work to the users' code as it is today.

    Where this host was not given that code, the workers that were hold it to its recorded inputs.
    """
    with database.read() as connection:
        labelling = catalog.labelling_of(connection, dataset.id)
        others = [e for e in catalog.experiments_of(connection, dataset.id) if not e.makes_labels]
        is_adding = labelling.planned < dataset.size or progress.has_work(connection, labelling.id)
        others = [e for e in others if not e.planned or progress.has_work(connection, e.id)]
        if not (settings.plugins and (is_adding or others or is_checked)):
            return
        domain = producer.domain_of(connection, dataset.id, Plugins(settings.plugins))
    with suppress(UnfitHostError):
        require_true_labels(database, dataset, domain, Plugins(settings.plugins), adding=is_adding)
    for old in others:
        settled = experiments.method_of(old), experiments.names_of(old), old.patterns
        with suppress(UnfitHostError):
            if code := load_code(
                settings, database, dataset.id, domain, [parse(domain, old.heuristic)]
            ):
                with database.write() as connection:
                    new = experiments.register_run(connection, dataset, *settled, code)
                    catalog.set_splits(connection, new.id, old.splits)
                    queueing.set_limits(connection, new, experiments.limits_of(old))


def _renew_check(settings: Settings, database: Database, check: Check) -> int:
    """Returns the memory that each process needs for it."""
    with database.read() as connection:
        domain = domain_of_check(connection, check, Plugins(settings.plugins))
        formulas = formulas_of(connection, check)
    # Where this host lacks the code or cannot load it, a job will say so.
    with suppress(InputError, UnfitHostError):
        code = load_code(settings, database, check.dataset_id, domain, formulas)
        with database.write() as connection:
            submit_checks.renew(connection, check, code)
    return submit_checks.memory_of(domain, check, formulas)
