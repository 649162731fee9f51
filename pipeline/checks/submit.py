"""Put a check in the ledger, or find the one that already answers the same question."""

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sqlalchemy import Connection

from db import catalog, checks, evidence, ledger, upkeep
from db.catalog import Record
from db.engine import Database
from db.ledger import Scope, Span
from db.migrate import open_database
from db.schema.checks import checks as checks_table
from pipeline import __version__
from pipeline.checks import predictions
from pipeline.checks.audit import formulas_of
from pipeline.checks.boards import ORDERS_PER_BLOCK
from pipeline.checks.depths import depth_width
from pipeline.datasets.producer import domain_of
from pipeline.errors import InputError
from pipeline.files.reading import Reading
from pipeline.jobs import queueing
from pipeline.jobs.experiments import partition_of
from pipeline.jobs.inputs import Inputs
from pipeline.jobs.relabelling import require_true_labels
from pipeline.jobs.submit import STOPPED_STATES, Submission, require_broker, require_room
from pipeline.jobs.user_code import UserCode
from pipeline.search.domain import Domain
from pipeline.search.domains.graph.domain import GraphDomain
from pipeline.search.domains.tiles import distances
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tiles.patterns import partitions
from pipeline.search.formulas import (
    BUILT_IN,
    FUNCTION,
    PREDICTIONS,
    Formula,
    Parser,
    built_ins,
    coded,
    leaves_of,
)
from pipeline.search.plugins import Plugins
from pipeline.settings import Settings
from pipeline.tables import capacity
from pipeline.tables.choice import TableSet, tables_for

MOST_HEURISTICS = 32

_PATHS_OF_BOARDS, _PATHS_OF_INSTANCES = 25_000, 1000
_FEWEST_JOBS = 8
_LARGEST_JOB_OF_BOARDS, _LARGEST_JOB_OF_INSTANCES = 20_000, 1000
_SMALLEST_JOB = 50
_BLOCKS_PER_JOB = 16


@dataclass(frozen=True)
class CheckRequest:
    heuristics: Sequence[str]
    tiles: Sequence[str]
    paths: int | None
    """Of how many instances. None is the default."""
    fresh: bool
    workers: int
    reading: Reading = field(default_factory=Reading)


class Submitted(NamedTuple):
    submission: Submission
    settings: Settings
    """With the plug-ins that the heuristics name."""
    domain: Domain
    check: Record
    was_stored: bool


class _Subject(NamedTuple):
    """The states to check. All but `evidence` are columns of `checks`."""

    dataset_id: int | None
    size: int
    unsettled: int
    exhaustive: bool
    depth_width: float
    evidence: int
    """Changes when the runs that a verdict rests on do."""


def check_dataset(settings: Settings, name: str, request: CheckRequest) -> Submitted:
    database = open_database(settings.db)
    with database.read() as connection:
        dataset = catalog.dataset_named(connection, name)
        if dataset.stored < dataset.size:
            raise InputError(f"dataset {name!r} is not all stored; see `hstar resume`")
        domain = domain_of(connection, dataset, Plugins(settings.plugins))
        labelled_with = catalog.experiments_of(connection, dataset.id)[0].patterns
        runs = evidence.finished_jobs(connection, dataset.id)
        settled, greatest = evidence.settlement(connection, dataset.id)
        unsettled = dataset.size - settled
        exhaustive = not unsettled and _covers_space(connection, dataset, domain)
    require_true_labels(database, dataset, domain, Plugins(settings.plugins), adding=False)
    width = depth_width(domain, greatest)
    subject = _Subject(dataset.id, dataset.size, unsettled, exhaustive, width, unsettled and runs)
    return _submit(settings, request, domain, subject, (labelled_with or "").split())


def check_space(settings: Settings, domain: TileDomain, request: CheckRequest) -> Submitted:
    if domain.tiles.cells > distances.MOST_CELLS:
        raise InputError(
            f"--all takes puzzles of up to {distances.MOST_CELLS} cells, such as 3x4; for "
            f"{domain.puzzle}, label a sample and check that"
        )
    return _submit(
        settings, request, domain, _Subject(None, domain.tiles.states, 0, True, 1, 0), ()
    )


def _submit(
    settings: Settings,
    request: CheckRequest,
    domain: Domain,
    subject: _Subject,
    own_tiles: Sequence[str],
) -> Submitted:
    parser = Parser(domain)
    named = {name: parser.parse(name) for name in request.heuristics or built_ins(domain)}
    if len(named) > MOST_HEURISTICS:
        raise InputError(f"a check takes at most {MOST_HEURISTICS} heuristics, not {len(named)}")
    formulas = list(named.values())
    functions = leaves_of(formulas, FUNCTION)
    settings = replace(
        settings, plugins=(*settings.plugins, *map(parser.files.__getitem__, functions))
    )
    pdb = ["pdb"] * (Formula(BUILT_IN, "pdb") in leaves_of(formulas, BUILT_IN))
    tiles = request.tiles or (own_tiles if pdb else ())
    partition = tables_for(domain, pdb, tiles, request.workers).partition
    require_broker(settings)
    require_room(settings, domain, TableSet(partition))

    paths = _PATHS_OF_BOARDS if isinstance(domain, TileDomain) else _PATHS_OF_INSTANCES
    paths = paths if request.paths is None else request.paths
    columns: dict[str, Any] = subject._asdict() | {
        "puzzle": domain.puzzle,
        "goal": domain.goal,
        "paths": 0 if subject.exhaustive else min(paths, subject.size),
        "patterns": partitions.describe(partition) or None,
        "version": __version__,
    }
    heuristics = [(name, str(formula), formula.dumps()) for name, formula in named.items()]
    question = json.dumps([columns, heuristics, *request.reading.hints])
    columns["fingerprint"] = hashlib.sha256(question.encode()).hexdigest()
    del columns["evidence"]

    database = open_database(settings.db, create=True)
    with database.read() as connection:
        plugins = Plugins(settings.plugins)
        code = UserCode(connection, subject.dataset_id, domain, coded(formulas), plugins)
    stored = _reusable(database, columns["fingerprint"], fresh=request.fresh)
    with ExitStack() as stack:
        files = [
            stack.enter_context(predictions.spooled(parser.files[leaf], domain, request.reading))
            for leaf in ([] if stored else leaves_of(formulas, PREDICTIONS))
        ]
        if not stored:
            request.reading.require_hints_used()
        with database.write() as connection:
            check = checks.ensure(connection, inputs=code.dumps(), **columns)
            if not checks.heuristics_of(connection, check.id):
                checks.add_heuristics(connection, check.id, heuristics)
                for file, batches in enumerate(files):
                    for rows in batches:
                        checks.store_predictions(connection, check.id, file, rows)
                tables = queueing.request_tables(connection, partition_of(check, check))
                checks.link(connection, check.id, tables)
                ledger.add_checks(connection, check.id, _spans(domain, check))
            is_kept = renew(connection, check, code)
            _retire_outdated(connection, check, code, formulas)
            checks.make_current(connection, check)
            scope = Scope(check_ids=(check.id,))
            upkeep.revive(connection, scope, STOPPED_STATES)
    submission = Submission(database, scope, check.size, memory_of(check), code=[code])
    was_stored = bool(stored and is_kept and not stored.is_unfinished)
    return Submitted(submission, settings, code.domain, check, was_stored)


def _reusable(database: Database, fingerprint: str, *, fresh: bool) -> Record | None:
    with database.write() as connection:
        check = checks.find(connection, fingerprint)
        if check and (fresh or check.error):
            checks.remove(connection, check.id)
            return None
    return check


def renew(connection: Connection, check: Record, code: UserCode) -> bool:
    """Start the check again unless `code` made what it holds. Returns whether that was kept."""
    if code.made(connection, checks_table, check):
        return True
    code.explain(check.inputs, "the check starts again")
    checks.restart(connection, check.id, code.dumps())
    ledger.add_checks(connection, check.id, _spans(code.domain, check))
    return False


def _retire_outdated(
    connection: Connection, check: Record, code: UserCode, formulas: Sequence[Formula]
) -> None:
    """Once a model is known to have changed, no verdict on the old one stays in the views."""
    for rival in checks.rivals_of(connection, check) if code else ():
        if Inputs.loads(rival.inputs).difference(code.inputs()):
            for position, formula in enumerate(formulas_of(connection, rival)):
                if any(map(code.runs, set(coded([formula])) & set(coded(formulas)))):
                    checks.retire(connection, rival.id, position)


def _covers_space(connection: Connection, dataset: Record, domain: Domain) -> bool:
    if isinstance(domain, TileDomain):
        space = domain.tiles.states
    elif isinstance(domain, GraphDomain) and domain.goal is not None:
        space = len(domain.places)
    else:
        return False
    solvable_only = isinstance(domain, TileDomain)
    return bool(
        dataset.size >= space
        and evidence.distinct_states(connection, dataset.id, solvable_only=solvable_only) == space
    )


def _spans(domain: Domain, check: Record) -> Iterator[Span]:
    if domain.goal is not None and not check.exhaustive:
        yield Span(0, 0, 0)
    if not isinstance(domain, TileDomain):
        largest = _LARGEST_JOB_OF_INSTANCES
    elif check.dataset_id is None:
        block = ORDERS_PER_BLOCK * domain.tiles.cells
        blocks = min(_BLOCKS_PER_JOB, math.ceil(check.size / block / _FEWEST_JOBS))
        yield from queueing.spans(range(1, check.size + 1), blocks * block)
        return
    else:
        largest = _LARGEST_JOB_OF_BOARDS
    size = min(largest, max(_SMALLEST_JOB, check.size // _FEWEST_JOBS))
    # An instance whose path is followed brings some dozens of states with it.
    yield from queueing.spans(range(1, check.paths + 1), min(size, largest // _FEWEST_JOBS))
    yield from queueing.spans(range(check.paths + 1, check.size + 1), size)


def memory_of(check: Record) -> int:
    distance_table = check.size if check.dataset_id is None else 0
    return int(capacity.solving_memory(partition_of(check, check)) + distance_table)
