"""A batch job that is ended at any moment, over and over, and each time goes on on another host."""

import signal

import psutil
import pytest

from db import locks, upkeep
from db.migrate import open_database
from pipeline.jobs.reaper import Reaper
from scripts.lab import forking
from scripts.lab.servers import wait_until
from scripts.lab.site import Site
from tests.bench import Bench
from tests.db.test_ledger import claim, do, plan
from tests.jobs.saboteurs import StallingSite
from tests.privileges import needs_root

LABEL = "label d --puzzle 3x4 --sample 60 --tiles 1-6 --tiles 7-11 --workers 2"
ROWS = "SELECT number, state, status, optimal_cost, solution FROM labels ORDER BY number"


def end(command, number):
    """As Slurm does, to each process."""
    processes = [*command.children(), psutil.Process(command.process.pid)]
    for each in (signal.SIGCONT, number):
        command.signal_group(each)
    wait_until(lambda: not any(locks.is_alive(process.pid) for process in processes))


@needs_root
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_build_goes_on_from_host_to_host_and_no_attempt_is_lost(
    mounts, tmp_path, replace, number
):
    replace("db.locks.PULSE_SECONDS", 0.1)
    replace("pipeline.jobs.queueing._FEWEST_JOBS", 3)
    replace("pipeline.tables.construction.SECONDS_BETWEEN_CHECKPOINTS", 0)
    replace("pipeline.tables.construction._WORK_PER_CHECKPOINT", 0)
    with Site(tmp_path / "calm") as calm:
        Bench(calm).run(LABEL)
        expected = calm.rows(ROWS)
    # After SIGTERM, any wait for a lease or a lock would outlast the test.
    lease = 1000 if number == signal.SIGTERM else 1
    replace("db.locks.PATIENCE_SECONDS", lease)

    def on_host(turn):
        forking.REPLACED["db.locks.boot"] = f"host {turn}".__str__
        return Site(mounts[turn % 2], lease=lease)

    replace("db.locks.boot", locks.boot)
    replace("pipeline.tables.folder.Site", StallingSite)
    for turn in range(2):
        with on_host(turn) as site:
            command = site.start(LABEL)
            wait_until(lambda command=command: "stalled" in command.err or not command.is_alive)
            end(command, number)
            assert ("continues from its checkpoint" in command.err) == (turn > 0), command.err
            assert "stalled at depth " + str(5 * (turn + 1)) in command.err
    del forking.REPLACED["pipeline.tables.folder.Site"]
    with on_host(2) as site:
        assert "continues from its checkpoint, at " in site.run(LABEL).err
    assert not locks.Lock(tmp_path / "served" / ".hstar.db.hosts" / "lock").marks()
    with Site(tmp_path / "served") as site:
        assert site.rows(ROWS) == expected
        assert site.rows("SELECT max(failures), max(epoch), max(error) FROM jobs") == [(0, 3, None)]
        assert site.value("PRAGMA integrity_check") == "ok"


@pytest.fixture
def database(either_site):
    opened = open_database(str(either_site.settings["db"]), create=True)
    yield opened
    opened.close()


@pytest.mark.parametrize("is_seen_to_die", [False, True])
def test_only_a_job_that_may_be_to_blame_loses_an_attempt(database, either_site, is_seen_to_die):
    dead = 2**22 + 1  # no pid is as high
    failures = {f"command:{dead}:ab": 0, f"node:{dead}:slurm7-ab": 0}
    failures |= {f"service:{dead}:ab": 1, "command that lives:1:slurm7-ab": 1}
    reaper, scope = Reaper(database, "next", 1, 60, is_local=True, children=tuple), plan(database)
    reaper.make_round()
    for name in failures:
        claim(database, scope, name, lease=-1)
        details = {"version": "", "slots": 1, "kinds": "", "is_local": "command" in name}
        with database.write() as connection:
            upkeep.check_in(connection, name, 60 if "lives" in name else 1, **details)
    if is_seen_to_die:
        either_site.change(f"UPDATE jobs SET pid = {dead}, pid_space = '{locks.pid_space()}'")
        reaper.make_round()
    else:
        do(database, upkeep.expire_leases, 60)
    taken_back = "SELECT worker, failures FROM jobs WHERE epoch = 1 AND state = 'queued'"
    assert dict(either_site.rows(taken_back)) == failures


@pytest.mark.parametrize("either_site", ["postgresql"], indirect=True)
def test_jobs_that_slurm_ended_with_their_server_go_on_at_once(database, either_site):
    scope = plan(database)
    for worker, lease in [("a:1:slurm1-a", -86_400), ("b:1:slurm2-b", 60), ("c:1:c", -86_400)]:
        claim(database, scope, worker, lease)
    Reaper(database, "next", 1, 60, is_local=False, children=tuple).make_round()
    assert either_site.rows("SELECT state, failures FROM jobs WHERE epoch = 1 ORDER BY worker") == [
        ("queued", 0),
        ("running", 0),
        ("running", 0),
    ]
