"""`worker --exit-when-idle`."""

import pytest

import hstar
from db import iterations, ledger
from db.migrate import open_database
from pipeline.jobs.idleness import Idleness
from pipeline.search.outcome import Iteration
from tests.db.test_ledger import claim, do, plan
from tests.jobs.test_local import SOLVED


def test_a_worker_does_what_is_queued_and_exits_with_its_room_on_record(cluster, monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "2000")
    cluster.run("label d --puzzle 2x4 --sample 20 --tiles 1-4 --detach")
    assert "no more work" in cluster.run("worker --concurrency 1 --exit-when-idle 0").err
    assert cluster.value(SOLVED) == 20
    assert cluster.value("SELECT count(*) FROM workers") == 0
    [(slots, memory, tables)] = cluster.rows("SELECT slots, memory, tables FROM worker_capacities")
    assert 1500 << 20 < memory <= 2000 << 20
    assert (slots, tables.split()) == (1, sorted(p.stem for p in cluster.tables.glob("*.pdb")))


def test_a_worker_that_only_builds_leaves_the_solving_to_others(cluster):
    cluster.run("label d --puzzle 2x4 --sample 20 --tiles 1-4 --detach")
    cluster.run("worker --concurrency 1 --only builds --exit-when-idle 0")
    states = cluster.rows("SELECT DISTINCT kind, state FROM jobs ORDER BY 1")
    assert states == [("build", "done"), ("solve", "queued")]


def test_a_worker_that_can_do_nothing_of_what_is_left_says_why(cluster, replace):
    replace("db.ledger._REFUSAL_SECONDS", 1)
    cluster.run("label d --puzzle 2x2 --sample 1 --detach")
    cluster.change("UPDATE jobs SET protocol = 99")
    said = cluster.run("worker --concurrency 1 --exit-when-idle 0", status=3).err
    assert "error: the job was planned for protocol 99" in said


def test_the_librarys_worker_returns(cluster):
    store = hstar.open(**{name: str(value) for name, value in cluster.settings.items()})
    with pytest.raises(hstar.InputError, match="exit_when_idle"):
        store.worker(exit_when_idle=-1)
    store.worker(concurrency=1, exit_when_idle=0)
    assert cluster.value("SELECT count(*) FROM worker_capacities") == 1


def test_work_that_is_yet_to_come_keeps_a_worker(either_site, monkeypatch):
    database, clock = open_database(str(either_site.settings["db"]), create=True), [0]
    monkeypatch.setattr("pipeline.jobs.idleness.time", type("Clock", (), {"monotonic": clock.pop}))
    idleness = Idleness(database, "w", 5, lease=10)

    def is_idle_at(*moments):
        return [clock.append(moment) or idleness.has_lasted() for moment in moments]

    assert is_idle_at(4, 5) == [False, True]

    # A producer that is storing, and then one that was killed.
    scope = plan(database)
    either_site.change("DELETE FROM jobs")
    either_site.change("UPDATE experiments SET planned = 0")
    either_site.change("UPDATE datasets SET shown = 0, stored = 1")
    assert is_idle_at(10, 109) == [False, False]
    either_site.change("UPDATE datasets SET stored = 2")
    assert is_idle_at(150, 249, 255) == [False, False, True]

    # Another worker's job, which becomes pieces.
    either_site.change("UPDATE datasets SET stored = size")
    plan(database)
    either_site.change("DELETE FROM jobs WHERE first_number > 1")
    job = claim(database, scope)
    assert is_idle_at(1000, 2000) == [False, False]
    do(database, ledger.release, job)
    do(database, iterations.begin, job, 1, [range(1)], Iteration(2, "", 0, 0, 0))
    assert is_idle_at(3000, 4000) == [False, False]
    do(database, ledger.fail, claim(database, scope), "for good")
    either_site.change("UPDATE jobs SET state = 'failed' WHERE failures > 0")
    assert is_idle_at(4004, 4005) == [False, True]
    database.close()
