"""Put a command's work in the ledger, having first checked all that could leave it half made."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlalchemy import Connection

from db import catalog, manifest, progress, splits, upkeep
from db.engine import Database
from db.errors import EmptyStoreError
from db.ledger import Scope
from db.migrate import open_database
from db.records import Dataset, Experiment
from db.shards import WHOLE, Shard
from pipeline.datasets import exclusion, producer, sources
from pipeline.datasets.sources import Source
from pipeline.errors import InputError
from pipeline.jobs import experiments, queueing
from pipeline.jobs.edits import follow_edits
from pipeline.jobs.experiments import Names
from pipeline.jobs.naming import NamedHeuristic, named_heuristics, short_name
from pipeline.jobs.relabelling import require_true_labels
from pipeline.jobs.user_code import UserCode
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domain import Domain
from pipeline.search.formulas import Formula, files_to_run, parse
from pipeline.search.methods import Method
from pipeline.search.plugins import Plugins
from pipeline.search.tables import TableSet, TableSpec, Workload
from pipeline.settings import Settings
from pipeline.tables import capacity
from pipeline.tables.choice import room_for, tables_for
from pipeline.tables.file import DamagedFileError
from pipeline.tables.folder import TableFolder

STOPPED_STATES = ("cancelled", "failed")


class Submission(NamedTuple):
    settings: Settings
    """With the plug-ins that the command names."""
    database: Database
    scope: Scope
    instances: int = 0
    memory_per_process: int = capacity.PROCESS_BYTES
    obstacles: Sequence[str] = ()
    """Why some of what was asked for could not be queued."""
    code: Sequence[UserCode] = ()
    shared_memory: int = 0
    """Bytes for the tables that its processes have yet to load, and will share."""


class Planned(NamedTuple):
    dataset: Dataset
    experiment: Experiment
    tables: TableSet


@dataclass(frozen=True)
class Request:
    name: str
    groups: Sequence[str]
    """The pieces of each table, if the user chose them."""
    limits: Limits
    workers: int
    extends: bool = False
    optimal_moves: bool = False
    splits: Sequence[str] = ()
    """The splits to run on. With none, it is the whole dataset."""
    short_name: str | None = None
    """The user's name for the experiment, if only one is run."""
    shard: Shard = WHOLE


def submit_labels(
    settings: Settings,
    request: Request,
    source: Source,
    report: Callable[[int], None],
) -> Submission:
    """Store the instances, and queue jobs to label them. `report` hears how many are stored."""
    name, domain = request.name, source.domain
    producer.check_name(name)
    if request.optimal_moves:
        sources.space_of(domain, "--optimal-moves")
    method = experiments.labelling_method(
        domain, request.limits, has_own_tables=bool(request.groups)
    )
    require_broker(settings)
    formulas, room = [parse(domain, method.heuristic)], room_for(settings, request.workers)
    load = Workload(source.size, source.few, request.limits)
    labelled_with = _tables_of_dataset(settings, name, domain)
    tables = tables_for(domain, formulas, request.groups, room, load, labelled_with)
    if not labelled_with:
        require_room(settings, tables)

    database = open_database(settings.db, create=True)
    plugins = domain.plugins or Plugins()
    follow_edits(database, name, plugins, domain)
    with database.read() as connection:
        existing = catalog.find_dataset(connection, name)
        code = UserCode(connection, None, domain, (), plugins)
        if code and existing:
            vouched = producer.domain_of(connection, existing.id).vouched
            stored, wanted = ({"--vouch": word or "none"} for word in (vouched, domain.vouched))
            producer.require_same(name, stored, wanted)
    source = producer.as_stored(existing, source)
    producer.require_disk(database, source, request.shard, existing.stored if existing else 0)
    if code and existing and existing.world_sha256 == producer.digest_of(domain):
        require_true_labels(database, existing, domain, plugins, adding=True)
    smaller = producer.to_extend(database, name, source) if request.extends else None
    if smaller:
        added = source.states_from(smaller.size)
        exclusion.require_apart(database, smaller, domain, added)
    with database.write() as connection:
        dataset = producer.register(connection, name, source, smaller, request.shard)
        experiment = experiments.register_labels(
            connection, dataset, method, tables, code.dumps(), request.optimal_moves
        )
        if request.optimal_moves:
            moves = "on" if experiment.finds_optimal_moves else "off"
            producer.require_same(name, {"--optimal-moves": moves}, {"--optimal-moves": "on"})
        if request.groups:
            stored = {"--tiles": experiment.patterns or "none"}
            producer.require_same(name, stored, {"--tiles": tables.described})
        queueing.set_limits(connection, experiment, request.limits)
    producer.store(database, dataset, source, report, request.shard)
    work = Planned(dataset, experiment, experiments.tables_of(domain, experiment))
    with database.write() as connection:
        is_shared = bool(settings.broker) or request.workers > 1
        queueing.queue_experiment(connection, *work, is_shared=is_shared)
    return carry_on(settings, database, [work])._replace(code=[code])


def submit_runs(
    settings: Settings, request: Request, choices: Mapping[str, Sequence[Any]]
) -> Submission:
    """`choices` has the values to try for each of Method's fields. See also `GivenHeuristic`."""
    require_broker(settings)
    database = open_database(settings.db)
    follow_edits(database, request.name, Plugins(settings.plugins))
    with database.read() as connection:
        dataset = catalog.whole_dataset(connection, request.name)
        domain = producer.domain_of(connection, dataset.id, Plugins(settings.plugins))
        labelled_with = catalog.labelling_of(connection, dataset.id).patterns
        chosen = splits.choose(connection, dataset, request.splits)
    heuristics = named_heuristics(domain, choices.get("heuristic", ()))
    settings = settings.allowing(files_to_run(each.formula for each in heuristics))
    choices = {**choices, "heuristic": [each.text for each in heuristics]}
    methods = experiments.combine(domain, request.limits, **choices)
    names = _names(methods, heuristics, request.short_name)
    formulas = {method.heuristic: parse(domain, method.heuristic) for method in methods}
    room = room_for(settings, request.workers)
    load = Workload(dataset.stored, limits=request.limits)
    tables = tables_for(domain, [*formulas.values()], request.groups, room, load, labelled_with)
    require_room(settings, tables := tables.without_alternatives())
    require_true_labels(database, dataset, domain, Plugins(settings.plugins), adding=False)
    code = {
        key: load_code(settings, database, dataset.id, domain, [f]) for key, f in formulas.items()
    }
    work = []
    with database.write() as connection:
        for method in methods:
            key = method.heuristic
            own = tables_for(domain, [formulas[key]], (), room, load, tables.described)
            experiment = experiments.register_run(
                connection, dataset, method, names[key], own.described, code[key]
            )
            catalog.set_splits(connection, experiment.id, chosen)
            work.append(Planned(dataset, experiment, own))
            queueing.set_limits(connection, experiment, request.limits)
            queueing.queue_experiment(connection, *work[-1])
    return carry_on(settings, database, work)._replace(code=[*code.values()])


def _names(
    methods: Sequence[Method], heuristics: Sequence[NamedHeuristic], name: str | None
) -> dict[str | None, Names]:
    """What to call each experiment, by the identity of its heuristic."""
    if name is not None:
        if len(methods) > 1:
            raise InputError(
                f"a name is for one experiment, but these settings make {len(methods)}"
            )
        name = short_name(name)
    given: dict[str, NamedHeuristic] = {}
    for each in heuristics:
        first = given.setdefault(each.formula.identity, each)
        if first.short_name != each.short_name:
            raise InputError(f"{first.name} and {each.name} are the same heuristic; give it once")
    defaults = {method.heuristic: Names(method.heuristic, None, name) for method in methods}
    return defaults | {key: Names(h.formula.name, h.short_name, name) for key, h in given.items()}


def submit_tables(settings: Settings, specs: Sequence[TableSpec]) -> Submission:
    require_broker(settings)
    folder = TableFolder(settings.tables)
    if not settings.broker:
        capacity.require_room_to_build(folder.missing(specs), folder.path)
    database = open_database(settings.db, create=True)
    with database.write() as connection:
        table_ids = queueing.request_tables(connection, specs)
    if not settings.broker:
        _rebuild_damaged(database, folder, specs)
    return carry_on(settings, database, [], Scope(table_ids=table_ids))


def load_code(
    settings: Settings,
    database: Database,
    dataset_id: int | None,
    domain: Domain,
    formulas: Sequence[Formula],
) -> UserCode:
    with database.read() as connection:
        return UserCode(connection, dataset_id, domain, formulas, Plugins(settings.plugins))


def carry_on(
    settings: Settings,
    database: Database,
    work: Sequence[Planned],
    others: Scope | None = None,
    states: Sequence[str] = STOPPED_STATES,
) -> Submission:
    """Queue again the jobs of `work` and `others` that an earlier command left in `states`."""
    scope = replace(others or Scope(), experiment_ids=tuple(each.experiment.id for each in work))
    with database.write() as connection:
        upkeep.revive(connection, scope, states)
        work = [each for each in work if progress.has_work(connection, each.experiment.id)]
        instances = sum(_size(connection, each) for each in work)
    unfinished = [each.tables.every for each in work]
    if not settings.broker:
        # A solve job would make up for a missing table too, but with no progress to show.
        folder = TableFolder(settings.tables)
        _rebuild_damaged(database, folder, folder.missing({p for each in unfinished for p in each}))
    memory = max(map(capacity.solving_memory, [(), *unfinished]))
    shared = max(map(capacity.memory_to_load, unfinished), default=0)
    return Submission(settings, database, scope, instances, memory, shared_memory=shared)


def _size(connection: Connection, work: Planned) -> int:
    chosen = catalog.experiment_by_id(connection, work.experiment.id).splits
    dataset = catalog.dataset_by_id(connection, work.dataset.id)
    return splits.count(connection, dataset.id, chosen, dataset.stored)


def _rebuild_damaged(database: Database, folder: TableFolder, specs: Sequence[TableSpec]) -> None:
    """Queue another build of each table that counts as built, but is missing or damaged here."""
    for spec in specs:
        with database.read() as connection:
            listed = manifest.find_table(connection, spec.name)
        if listed and listed.sha256:
            try:
                folder.check(spec, listed.sha256, StopFlag())
            except DamagedFileError:
                with database.write() as connection:
                    manifest.request_again(connection, listed.id)


def _tables_of_dataset(settings: Settings, name: str, domain: Domain) -> str | None:
    """A dataset keeps its tables, so a repeated command has none to choose."""
    with (
        suppress(EmptyStoreError),
        closing(open_database(settings.db)) as database,
        database.read() as connection,
    ):
        dataset = catalog.find_dataset(connection, name)
        patterns = catalog.labelling_of(connection, dataset.id).patterns if dataset else None
        if dataset and patterns and dataset.world_sha256 == producer.digest_of(domain):
            return patterns
    return None


def require_room(settings: Settings, tables: TableSet) -> None:
    """With a broker, the hosts that matter are not this one, and each answers for itself."""
    if tables.every and not settings.broker:
        missing = TableFolder(settings.tables).missing(tables.every)
        capacity.require_room_to_build(missing, settings.tables)
        memory = capacity.solving_memory(tables.every) + capacity.memory_to_load(tables.every)
        capacity.require_memory(memory, "solving with these tables")


def require_broker(settings: Settings) -> None:
    if settings.broker:
        from pipeline.jobs.broker import Publisher, celery_app

        with closing(Publisher(celery_app(settings.broker))) as publisher:
            publisher.require_reachable()
