import time
from dataclasses import asdict

import pytest

from db import catalog, iterations, ledger, locks, manifest, progress, results, upkeep
from db.errors import StoreError, UnavailableError
from db.ledger import Claimant, LeaseLostError, Scope, Span
from db.migrate import open_database
from pipeline.datasets import producer
from pipeline.datasets.sources import every_state
from pipeline.jobs import experiments, queueing
from pipeline.jobs.piece import Piece
from pipeline.jobs.reaper import Reaper
from pipeline.search.control import Limits
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.outcome import Iteration, Outcome
from pipeline.tables.choice import stored_tables
from scripts.lab.servers import wait_until

DOMAIN = TileDomain("2x2")
ANSWER = Outcome("optimal", 1, 1, "U", 2**40, 2**41, 0.5)


def plan(database, name="d", groups=None):
    with database.write() as connection:
        dataset = producer.register(connection, name, every_state(DOMAIN))
        method = experiments.labelling_method(DOMAIN, Limits(), has_own_tables=bool(groups))
        tables = stored_tables(DOMAIN, groups)
        experiment = experiments.register_labels(connection, dataset, method, tables, None, False)
        queueing.queue_experiment(connection, dataset, experiment, tables)
    return Scope((experiment.id,))


def claim(database, which, worker="w", lease=60):
    in_a_container = Claimant(worker, "h", f"{locks.boot()} unseen", 1, "0")
    with database.write() as connection:
        scope = ledger.only(which) if isinstance(which, int) else which
        return ledger.claim(connection, scope, in_a_container, lease)


def do(database, change, *arguments):
    with database.write() as connection:
        return change(connection, *arguments)


@pytest.mark.parametrize(
    ("limits", "pieces"),
    [
        *[(each, 2) for each in (Limits(), Limits(max_cost=80), Limits(501, max_seconds=10))],
        *[(each, 0) for each in (Limits(max_cost=79), Limits(500), Limits(max_seconds=9))],
    ],
)
def test_a_board_is_split_by_the_limits_of_now_and_not_those_of_its_claim(database, limits, pieces):
    job = claim(database, plan(database))
    with database.write() as connection:
        catalog.change_experiment(connection, job.experiment_id, **asdict(limits))
        iterations.begin(connection, job, 1, [range(9), range(9, 99)], Iteration(80, "", 0, 500, 9))
        found = connection.exec_driver_sql("SELECT id FROM jobs WHERE parent_id IS NOT NULL").all()
    assert len(found) == pieces


def test_a_longer_path_waits_for_the_other_pieces_and_one_within_the_bound_ends_them(database):
    scope = plan(database)
    with database.write() as connection:
        connection.exec_driver_sql("DELETE FROM jobs WHERE first_number > 1")
    job, ranges = claim(database, scope), [range(n, n + 1) for n in range(5)]
    with database.write() as connection:
        ledger.release(connection, job)
        iterations.begin(connection, job, 1, ranges, Iteration(2, "", 0, 0, 0))
    for solution, kept in [("ULDR", "ULDR"), (None, "ULDR"), ("RD", "RD")]:
        piece = claim(database, scope)
        assert piece.parent_id == job.id
        work = Piece(None, piece)
        work._outcome = ANSWER._replace(cost=solution and len(solution), solution=solution)
        do(database, work.save(still_running=False))
        assert do(database, iterations.find, job.id, Iteration).solution == kept
    assert claim(database, scope).id == job.id


def test_a_duplicate_message_claims_nothing(database):
    job = claim(database, plan(database))
    assert claim(database, job.id) is None
    do(database, ledger.finish, job)
    assert claim(database, job.id) is None


@pytest.mark.parametrize(
    "change",
    [
        (ledger.finish,),
        (ledger.release,),
        (ledger.fail, "error"),
        (ledger.refuse, "reason"),
        (ledger.renew, 60, None),
        (ledger.narrow, Span(1, 1, 0)),
    ],
    ids=lambda change: change[0].__name__,
)
def test_a_worker_that_lost_its_lease_can_change_nothing(database, either_site, change):
    stale = claim(database, plan(database), lease=-1)
    do(database, upkeep.expire_leases, 60)
    either_site.change("UPDATE jobs SET not_before = NULL")
    current = claim(database, stale.id)
    with pytest.raises(LeaseLostError):
        do(database, change[0], stale, *change[1:])
    do(database, change[0], current, *change[1:])


def test_a_worker_that_outlived_its_dataset_cannot_write_into_the_next(database):
    stale = claim(database, plan(database))
    do(database, catalog.remove_dataset, do(database, catalog.dataset_named, "d").id)
    claim(database, plan(database))
    with pytest.raises(LeaseLostError):
        do(database, ledger.finish, stale)


def test_only_failures_use_up_attempts(database, either_site):
    job_id, states = claim(database, plan(database)).id, []
    do(database, upkeep.check_out, "w")
    for change in [(ledger.release,), (ledger.refuse, "busy"), *[(ledger.fail, "boom")] * 3]:
        either_site.change("UPDATE jobs SET not_before = NULL")
        do(database, change[0], claim(database, job_id), *change[1:])
        states += either_site.rows(f"SELECT state, failures FROM jobs WHERE id = {job_id}")
    assert states == [("queued", 0), ("queued", 0), ("queued", 1), ("queued", 2), ("failed", 3)]


def test_solves_wait_for_tables_and_a_worker_builds_one_at_a_time(database):
    scope = plan(database, groups="1 2,3")
    first = claim(database, scope)
    assert claim(database, scope) is None
    second = claim(database, scope, worker="other")
    assert (first.kind, second.kind) == ("build", "build")
    do(database, ledger.finish, first)
    assert claim(database, scope) is None
    do(database, ledger.finish, second)
    assert claim(database, scope).kind == "solve"


def test_the_backlog_tells_ready_jobs_from_those_that_wait(database, either_site):
    plain, with_table = plan(database), plan(database, "e", "1-3")
    either_site.change("DELETE FROM jobs WHERE first_number > 4")
    divided, _ = claim(database, plain), claim(database, plain)
    do(database, ledger.release, divided)
    do(database, iterations.begin, divided, 1, [range(9), range(9, 99)], Iteration(2, "", 0, 0, 0))
    either_site.change("UPDATE jobs SET refusal = 'full' WHERE first_number IN (1, 4)")

    backlog = do(database, progress.backlog, plain)
    assert backlog == progress.Backlog({"queued": 4, "waiting": 1, "running": 1}, 4, {}, 3)
    backlog = do(database, progress.backlog, with_table)
    assert backlog == progress.Backlog({"queued": 1, "waiting": 4}, 4, {"2x2-b0-1.2.3": None}, 0)


def test_a_removed_table_is_built_again_when_it_is_next_wanted(postgres):
    database = open_database(postgres.url(postgres.new_database()), create=True)
    build = claim(database, plan(database, groups="1,2,3"))
    do(database, manifest.record_file, build.table_id, 4, "checksum")
    do(database, ledger.finish, build)
    plan(database, "second", "1,2,3")
    assert claim(database, build.id) is None
    do(database, manifest.remove_table, build.table_id)
    plan(database, "third", "1,2,3")
    assert claim(database, build.id)


def test_cancelling_spares_a_build_that_another_dataset_needs(database):
    scopes = [plan(database, name, "1 2,3") for name in "ab"]
    for scope, expected in zip(scopes, ("queued", "cancelled"), strict=True):
        do(database, upkeep.cancel, scope)
        assert {table.state for table in do(database, manifest.all_tables)} == {expected}


def columns_of(outcome):
    columns = {name: [value] for name, value in outcome._asdict().items()}
    return {"limit_hit": columns.pop("limit"), **columns}


def test_the_database_refuses_a_second_answer_and_a_cost_without_a_solution(database, either_site):
    job = claim(database, plan(database))
    do(database, results.store_runs, job.experiment_id, job.id, [1], columns_of(ANSWER))
    assert either_site.rows("SELECT cost, generated FROM runs") == [(1, 2**41)]
    for number, outcome in [(1, ANSWER), (2, ANSWER._replace(status="limit"))]:
        with pytest.raises(StoreError, match="constraint"):
            do(
                database,
                results.store_runs,
                job.experiment_id,
                job.id,
                [number],
                columns_of(outcome),
            )


def test_a_job_is_published_again_only_when_its_message_must_be_lost(database, either_site):
    plan(database)

    def take(most, again):
        with database.write() as connection:
            return len(upkeep.take_for_publishing(connection, "solve", most, again=again))

    assert [take(5, False), take(50, False), take(50, False)] == [5, 7, 0]
    either_site.change("UPDATE jobs SET published_at = '2000-01-01 00:00:00'")
    assert [take(50, False), take(50, True)] == [0, 12]


def test_after_an_outage_the_reaper_waits_a_lease_before_it_expires_any(database, either_site):
    job = claim(database, plan(database), lease=-1)
    state = f"SELECT state FROM jobs WHERE id = {job.id}"
    reaper = Reaper(database, "reaper", 1, 0.5, is_local=True)
    reaper.make_round()
    time.sleep(0.6)  # no round: the database, or this host, was away
    reaper.make_round()
    assert either_site.value(state) == "running"
    wait_until(lambda: reaper.make_round() or either_site.value(state) == "queued")


def test_a_client_frozen_inside_a_transaction_is_evicted(postgres):
    url = postgres.url(postgres.new_database())
    database, frozen = open_database(url, create=True), open_database(url)
    scope = plan(database)
    job, reaper = (
        claim(database, scope, lease=-1),
        Reaper(database, "reaper", 1, 0.3, is_local=True),
    )
    with pytest.raises(UnavailableError), frozen.write() as connection:  # noqa: PT012
        ledger.finish(connection, job)
        wait_until(lambda: reaper.make_round() or claim(database, job.id))
