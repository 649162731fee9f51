"""Put a check in the ledger, or find the one that already answers the same question."""

import hashlib
import json
import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection

from db import catalog, checks, evidence, ledger, splits, upkeep
from db.checks import CheckedHeuristic
from db.engine import Database
from db.ledger import Scope, Span
from db.migrate import open_database
from db.records import Check, Dataset
from db.schema.checks import checks as checks_table
from pipeline import __version__
from pipeline.checks import predictions
from pipeline.checks.answers import require_convention
from pipeline.checks.depths import depth_width
from pipeline.checks.distances import MOST_STATES
from pipeline.datasets.producer import domain_of
from pipeline.datasets.sources import size_of, space_of
from pipeline.errors import InputError
from pipeline.files.reading import Reading
from pipeline.jobs import queueing
from pipeline.jobs.edits import follow_edits
from pipeline.jobs.name_taking import take_for_check
from pipeline.jobs.naming import GivenHeuristic, named_heuristics
from pipeline.jobs.relabelling import require_true_labels
from pipeline.jobs.submit import STOPPED_STATES, Submission, load_code, require_broker, require_room
from pipeline.jobs.user_code import UserCode
from pipeline.search.domain import Domain
from pipeline.search.formulas import PREDICTIONS, Formula, built_ins, files_to_run, leaves_of
from pipeline.search.plugins import Plugins
from pipeline.search.tables import Workload
from pipeline.settings import Settings
from pipeline.tables import capacity
from pipeline.tables.choice import room_for, stored_tables, tables_for

MOST_HEURISTICS = 32

_PATHS_IN_A_SPACE, _PATHS_ELSEWHERE = 25_000, 1000
_FEWEST_JOBS = 8
_LARGEST_JOB_IN_A_SPACE, _LARGEST_JOB_ELSEWHERE = 20_000, 1000
_SMALLEST_JOB = 50
_BLOCKS_PER_JOB = 16


@dataclass(frozen=True)
class CheckRequest:
    heuristics: Sequence[GivenHeuristic]
    groups: Sequence[str]
    paths: int | None
    """How many instances have their optimal paths checked. None is the default."""
    fresh: bool
    workers: int
    reading: Reading
    splits: Sequence[str]
    """Those to check. With none, it is the whole dataset."""
    moves: str | None
    """The convention of the solutions in its files."""


class Submitted(NamedTuple):
    submission: Submission
    domain: Domain
    check: Check
    was_stored: bool
    moves: str | None


class _Subject(NamedTuple):
    """The states to check. All but `evidence` are columns of `checks`."""

    dataset_id: int | None
    size: int
    unsettled: int
    exhaustive: bool
    depth_width: float
    evidence: int
    """Changes when the runs that a verdict rests on do."""
    splits: str | None = None


def check_dataset(settings: Settings, name: str, request: CheckRequest) -> Submitted:
    database = open_database(settings.db)
    follow_edits(database, name, Plugins(settings.plugins))
    with database.read() as connection:
        dataset = catalog.whole_dataset(connection, name)
        domain = domain_of(connection, dataset.id, Plugins(settings.plugins))
        labelled_with = catalog.labelling_of(connection, dataset.id).patterns
        runs = evidence.finished_jobs(connection, dataset.id)
        chosen = splits.choose(connection, dataset, request.splits)
        size = splits.count(connection, dataset.id, chosen, dataset.size)
        settled, greatest = evidence.settlement(connection, dataset.id, chosen)
        unsettled = size - settled
        exhaustive = not (unsettled or chosen) and _covers_space(connection, dataset, domain)
    require_convention(domain, request.moves)
    require_true_labels(database, dataset, domain, Plugins(settings.plugins), adding=False)
    width = depth_width(domain, greatest)
    subject = _Subject(dataset.id, size, unsettled, exhaustive, width, unsettled and runs, chosen)
    return _submit(settings, request, domain, subject, labelled_with)


def check_space(settings: Settings, domain: Domain, request: CheckRequest) -> Submitted:
    """Check every state of a puzzle, or of a graph with one goal."""
    if request.splits or request.moves:
        raise InputError("--split and --moves go with a dataset, and not with a complete space")
    if not domain.space and (states := domain.every_state()):
        return _submit(settings, request, domain, _Subject(None, len(states), 0, True, 1, 0), None)
    if (size := size_of(domain, "--all")) > MOST_STATES:
        raise InputError(
            f"--all takes puzzles of up to {MOST_STATES:,} states; for {domain.puzzle}, label a "
            "sample and check that"
        )
    capacity.require_memory(space_of(domain, "--all").rank_count, f"checking {domain.puzzle}")
    return _submit(settings, request, domain, _Subject(None, size, 0, True, 1, 0), None)


def _submit(
    settings: Settings,
    request: CheckRequest,
    domain: Domain,
    subject: _Subject,
    labelled_with: str | None,
) -> Submitted:
    named = named_heuristics(domain, request.heuristics or built_ins(domain))
    if len(named) > MOST_HEURISTICS:
        raise InputError(f"a check takes at most {MOST_HEURISTICS} heuristics, not {len(named)}")
    formulas = [each.formula for each in named]
    settings = settings.allowing(files_to_run(formulas))
    room = room_for(settings, request.workers)
    # A check searches next to nothing, so it repays no large table.
    tables = tables_for(domain, formulas, request.groups, room, Workload(0), labelled_with)
    require_broker(settings)
    require_room(settings, tables := tables.without_alternatives())

    paths = _PATHS_IN_A_SPACE if domain.space else _PATHS_ELSEWHERE
    paths = paths if request.paths is None else request.paths
    columns: dict[str, Any] = subject._asdict() | {
        "puzzle": domain.puzzle,
        "goal": domain.goal,
        "paths": 0 if subject.exhaustive else min(paths, subject.size),
        "patterns": tables.described,
        "definition": None if subject.dataset_id else domain.dumps(),
        "version": __version__,
    }
    heuristics = [
        CheckedHeuristic(
            n, h.name, h.formula.identity, h.formula.dumps(), True, h.short_name or h.text
        )
        for n, h in enumerate(named)
    ]
    question = json.dumps([columns, heuristics, *request.reading.hints])
    columns["fingerprint"] = hashlib.sha256(question.encode()).hexdigest()
    del columns["evidence"]

    database = open_database(settings.db, create=True)
    code = load_code(settings, database, subject.dataset_id, domain, formulas)
    stored = _reusable(database, columns["fingerprint"], fresh=request.fresh)
    with ExitStack() as stack:
        files = [
            stack.enter_context(predictions.spooled(leaf.path, domain, request.reading))
            for leaf in ([] if stored else leaves_of(formulas, PREDICTIONS))
        ]
        if not stored:
            request.reading.require_hints_used()
        with database.write() as connection:
            check = checks.ensure(connection, inputs=code.dumps(), **columns)
            if not checks.heuristics_of(connection, check.id):
                checks.add_heuristics(connection, check.id, heuristics)
                for file, spool in enumerate(files):
                    for rows in spool.batches():
                        checks.store_predictions(connection, check.id, file, rows)
                table_ids = queueing.request_tables(connection, tables.every)
                checks.link(connection, check.id, table_ids)
                ledger.add_checks(connection, check.id, _spans(connection, domain, check))
            is_kept = renew(connection, check, code)
            code.retire_outdated(connection, check.dataset_id)
            take_for_check(connection, check)
            scope = Scope(check_ids=(check.id,))
            upkeep.revive(connection, scope, STOPPED_STATES)
    submission = Submission(
        settings, database, scope, check.size, memory_of(domain, check, formulas), code=[code]
    )
    was_stored = bool(stored and is_kept and not stored.is_unfinished)
    return Submitted(submission, code.domain, check, was_stored, request.moves)


def _reusable(database: Database, fingerprint: str, *, fresh: bool) -> Check | None:
    with database.write() as connection:
        check = checks.find(connection, fingerprint)
        if check and (fresh or check.error):
            checks.remove(connection, check.id)
            return None
    return check


def renew(connection: Connection, check: Check, code: UserCode) -> bool:
    """Start the check again unless `code` made what it holds. Returns whether that was kept."""
    if code.made(connection, checks_table, check):
        return True
    code.explain(check.inputs, "the check starts again")
    checks.restart(connection, check.id, code.dumps())
    ledger.add_checks(connection, check.id, _spans(connection, code.domain, check))
    return False


def _covers_space(connection: Connection, dataset: Dataset, domain: Domain) -> bool:
    """A space holds only solvable states, while another domain counts all that it has."""
    if dataset.source == "all" and not domain.space:
        return True
    if not domain.size or dataset.size < domain.size:
        return False
    found = evidence.distinct_states(connection, dataset.id, solvable_only=bool(domain.space))
    return found == domain.size


def _spans(connection: Connection, domain: Domain, check: Check) -> Iterator[Span]:
    if domain.goal is not None and not check.exhaustive:
        yield Span(0, 0, 0)  # the states near the goal
    if check.dataset_id is None:
        block = domain.space.block_size if domain.space else check.size
        blocks = min(_BLOCKS_PER_JOB, math.ceil(check.size / block / _FEWEST_JOBS))
        yield from queueing.spans(range(1, check.size + 1), blocks * block)
        return
    largest = _LARGEST_JOB_IN_A_SPACE if domain.space else _LARGEST_JOB_ELSEWHERE
    size = min(largest, max(_SMALLEST_JOB, check.size // _FEWEST_JOBS))
    numbers: Sequence[int] = range(1, check.size + 1)
    if check.splits:
        numbers = splits.numbers(connection, check.dataset_id, check.splits, check.size)
    # An instance whose path is followed brings some dozens of states with it.
    yield from queueing.spans(numbers[: check.paths], min(size, largest // _FEWEST_JOBS))
    yield from queueing.spans(numbers[check.paths :], size)


def memory_of(domain: Domain, check: Check, formulas: Sequence[Formula]) -> int:
    distances = domain.space.rank_count if domain.space and check.dataset_id is None else 0
    return (
        capacity.solving_memory(stored_tables(domain, check.patterns, formulas).every) + distances
    )
