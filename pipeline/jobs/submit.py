"""Put a command's work in the ledger, having first checked all that could leave it half made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from db import catalog, manifest, progress, upkeep
from db.catalog import Record
from db.engine import Database
from db.ledger import Scope
from db.migrate import open_database
from pipeline.datasets import producer
from pipeline.datasets.sources import Source
from pipeline.errors import InputError
from pipeline.jobs import experiments, queueing
from pipeline.jobs.relabelling import require_true_labels
from pipeline.jobs.user_code import UserCode
from pipeline.search.control import Limits
from pipeline.search.domain import Domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.patterns import partitions
from pipeline.search.domains.tiles.patterns.pattern import Pattern
from pipeline.search.methods import parts_of
from pipeline.search.plugins import Plugins, file_of, require_distinct
from pipeline.settings import Settings
from pipeline.tables import capacity
from pipeline.tables.choice import TableSet, tables_for
from pipeline.tables.file import DamagedFileError
from pipeline.tables.folder import TableFolder

STOPPED_STATES = ("cancelled", "failed")


class Submission(NamedTuple):
    database: Database
    scope: Scope
    instances: int = 0
    memory_per_process: int = capacity.PROCESS_BYTES
    obstacles: Sequence[str] = ()
    """Why some of what was asked for could not be queued."""
    code: Sequence[UserCode] = ()


@dataclass(frozen=True)
class Request:
    name: str
    tiles: Sequence[str]
    limits: Limits
    workers: int
    extends: bool = False
    optimal_moves: bool = False


def submit_labels(
    settings: Settings,
    request: Request,
    source: Source,
    report: Callable[[int], None],
) -> Submission:
    """`report` hears how many instances are stored."""
    name, domain = request.name, source.domain
    producer.check_name(name)
    if request.optimal_moves and not isinstance(domain, TileDomain):
        raise InputError("--optimal-moves is for tiles")
    method = experiments.labelling_method(domain, request.tiles, request.limits)
    tables = tables_for(domain, [method.heuristic], request.tiles, request.workers)
    require_broker(settings)
    if tables.partition and not _exists(settings, name):
        require_room(settings, domain, tables)

    database = open_database(settings.db, create=True)
    plugins = domain.plugins or Plugins()
    with database.read() as connection:
        existing = catalog.find_dataset(connection, name)
        code = UserCode(connection, None, domain, (), plugins)
    producer.require_disk(database, source, existing.stored if existing else 0)
    if code and existing and existing.world_sha256 == producer.digest_of(domain):
        require_true_labels(database, existing, domain, plugins, adding=True)
    smaller = producer.to_extend(database, name, source) if request.extends else None
    with database.write() as connection:
        dataset = producer.register(connection, name, source, smaller)
        experiment = experiments.register_labels(
            connection, dataset, method, tables, code.dumps(), request.optimal_moves
        )
        if request.optimal_moves:
            moves = "on" if experiment.finds_optimal_moves else "off"
            producer.require_same(name, {"--optimal-moves": moves}, {"--optimal-moves": "on"})
        if request.tiles:
            wanted = {"tiles": partitions.describe(tables.partition)}
            producer.require_same(name, {"tiles": experiment.patterns or "none"}, wanted)
        queueing.set_limits(connection, experiment, request.limits)
    producer.store(database, dataset, source, report)
    with database.write() as connection:
        queueing.queue_experiment(connection, dataset, experiment)
    submission = carry_on(settings, database, [(dataset, experiment)], (), STOPPED_STATES)
    return submission._replace(code=[code])


def submit_runs(
    settings: Settings, request: Request, choices: Mapping[str, Sequence[str | float]]
) -> Submission:
    """`choices` holds the values to try for each of Method's fields."""
    require_broker(settings)
    database = open_database(settings.db)
    with database.read() as connection:
        dataset = catalog.dataset_named(connection, request.name)
        domain = producer.domain_of(connection, dataset, Plugins(settings.plugins))
        labelled_with = catalog.experiments_of(connection, dataset.id)[0].patterns
    if dataset.stored < dataset.size:
        raise InputError(f"dataset {dataset.name!r} is not all stored; see `hstar resume`")
    require_distinct(filter(None, (file_of(str(name)) for name in choices.get("heuristic", ()))))
    methods = experiments.combine(domain, request.limits, **choices)
    heuristics = [method.heuristic for method in methods]
    uses_tables = any("pdb" in parts_of(heuristic) for heuristic in heuristics)
    tiles = request.tiles or ((labelled_with or "").split() if uses_tables else ())
    tables = TableSet(tables_for(domain, heuristics, tiles, request.workers).partition)
    require_room(settings, domain, tables)
    require_true_labels(database, dataset, domain, Plugins(settings.plugins), adding=False)
    code = {each: load_code(settings, database, dataset, domain, each) for each in set(heuristics)}
    with database.write() as connection:
        made = [
            experiments.register_run(connection, dataset, m, tables.partition, code[m.heuristic])
            for m in methods
        ]
        for experiment in made:
            queueing.set_limits(connection, experiment, request.limits)
            queueing.queue_experiment(connection, dataset, experiment)
    pairs = [(dataset, each) for each in made]
    submission = carry_on(settings, database, pairs, (), STOPPED_STATES)
    return submission._replace(code=list(code.values()))


def submit_tables(settings: Settings, patterns: Sequence[Pattern]) -> Submission:
    require_broker(settings)
    folder = TableFolder(settings.tables)
    if not settings.broker:
        capacity.require_room_to_build(folder.missing(patterns), folder.path)
    database = open_database(settings.db, create=True)
    with database.write() as connection:
        table_ids = queueing.request_tables(connection, patterns)
    if not settings.broker:
        _request_unsound(database, folder, patterns)
    return carry_on(settings, database, [], table_ids, STOPPED_STATES)


def load_code(
    settings: Settings, database: Database, dataset: Record, domain: Domain, heuristic: str | None
) -> UserCode:
    with database.read() as connection:
        plugins = Plugins(settings.plugins)
        return UserCode(connection, dataset.id, domain, parts_of(heuristic), plugins)


def named(database: Database, name: str | None) -> tuple[Sequence[Record], tuple[int, ...]]:
    """The dataset or the table of that name, or with no name all of both."""
    with database.read() as connection:
        if name is None:
            tables = manifest.all_tables(connection)
            return catalog.all_datasets(connection), tuple(table.id for table in tables)
        table = manifest.find_table(connection, name)
        if table and not catalog.find_dataset(connection, name):
            return [], (table.id,)
        return [catalog.dataset_named(connection, name)], ()


def carry_on(
    settings: Settings,
    database: Database,
    pairs: Sequence[tuple[Record, Record]],
    table_ids: tuple[int, ...],
    states: Sequence[str],
) -> Submission:
    scope = Scope(tuple(experiment.id for _, experiment in pairs), table_ids)
    with database.write() as connection:
        upkeep.revive(connection, scope, states)
        unfinished = [
            experiments.tables_of(dataset, experiment)
            for dataset, experiment in pairs
            if progress.has_work(connection, experiment.id)
        ]
    if not settings.broker:
        # A solve job would make up for a missing table too, but with no progress to show.
        folder = TableFolder(settings.tables)
        _request_unsound(database, folder, folder.missing({p for each in unfinished for p in each}))
    memory = max(map(capacity.solving_memory, [[], *unfinished]))
    return Submission(database, scope, sum(dataset.size for dataset, _ in pairs), memory)


def _request_unsound(database: Database, folder: TableFolder, patterns: Sequence[Pattern]) -> None:
    for pattern in patterns:
        with database.read() as connection:
            listed = manifest.find_table(connection, pattern.name)
        if listed and listed.sha256:
            try:
                folder.load(pattern, listed.sha256)
            except DamagedFileError:
                with database.write() as connection:
                    manifest.request_again(connection, listed.id)


def _exists(settings: Settings, name: str) -> bool:
    if Database(settings.db).is_missing_file:
        return False
    with open_database(settings.db, create=True).read() as connection:
        return catalog.find_dataset(connection, name) is not None


def require_room(settings: Settings, domain: Domain, tables: TableSet) -> None:
    """With a broker, the hosts that matter are not this one, and each answers for itself."""
    if settings.broker or not isinstance(domain, TileDomain):
        return
    patterns = tables.patterns(domain.tiles)
    capacity.require_room_to_build(TableFolder(settings.tables).missing(patterns), settings.tables)
    capacity.require_memory(capacity.solving_memory(patterns), "solving with these tables")


def require_broker(settings: Settings) -> None:
    if settings.broker:
        from pipeline.jobs.broker import Publisher, celery_app

        Publisher(celery_app(settings.broker)).require_reachable()
