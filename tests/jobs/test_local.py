import json
import signal
from contextlib import suppress
from unittest import mock

import psutil
import pytest

from db import locks
from pipeline.jobs.resuming import resubmit
from pipeline.settings import Settings
from scripts.lab import forking
from scripts.lab.disk import filled, small_disk
from scripts.lab.servers import wait_until
from scripts.lab.site import Site
from tests.bench import Bench
from tests.jobs.saboteurs import die_after_a_part
from tests.privileges import needs_root

EASY = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 0 15"
ENDLESS = "1 5 9 13 2 6 10 14 3 7 11 15 4 8 12 0"  # with tables as weak as these
LABEL = "label d --puzzle 4x4 --goal blank-last --from boards.txt --tiles 1-3 --tiles 4-6 "
LABEL += "--tiles 7-9 --tiles 10-11 --tiles 12-13 --tiles 14-15"
AFRESH = ["env"]
"""With a prefix, a command and its pool start Python as a user's do, and are not forked."""
SOLVED = "SELECT count(*) FROM labels WHERE status = 'optimal'"


def start_with_a_slow_board(site, options="", **settings):
    """Job 1 of 32 has easy boards on both sides of the slow one, which a limit keeps whole."""
    # A process that is compiling cannot save its work, so every kernel is compiled first.
    (site.folder / "boards.txt").write_text(f"{EASY}\n{ENDLESS}")
    Bench(site).run(f"{LABEL} --max-nodes 1e7", db="warm-up.db", broker=None)
    (site.folder / "boards.txt").write_text("\n".join([EASY] * 4 + [ENDLESS] + [EASY] * 315))
    command = site.start(f"{LABEL} --max-seconds 3600 {options}", **settings)
    site.wait_for(f"SELECT ({SOLVED}) >= 310 AND count(*) = 1 FROM jobs WHERE state <> 'done'")
    searching = psutil.Process(busy_process(site))
    # Once it has worked for longer than the process that did the rest, it is past the easy boards.
    spent = max(each.cpu_times().user for each in searching.parent().children())
    wait_until(lambda: searching.cpu_times().user > spent + 0.2)
    return command


def living(processes):
    """Without those that have ended, and only wait for the system to collect them."""
    statuses = psutil.process_iter(["status"])
    return [p for p in statuses if p in processes and p.info["status"] != psutil.STATUS_ZOMBIE]


def busy_process(site):
    return site.wait_for("SELECT pid FROM jobs WHERE state = 'running' AND first_number <= 5")


def test_a_slow_board_frees_its_neighbours_and_can_be_cancelled(either_site, replace):
    replace("pipeline.jobs.solving.SLICE_SECONDS", 0.5)
    command = start_with_a_slow_board(either_site, "--workers 2")
    either_site.wait_for(f"SELECT ({SOLVED}) = 319")
    status = json.loads(either_site.run("status --json").out)
    assert [(d["state"], d["finished"], d["total"]) for d in status["datasets"]] == [
        ("running", 319, 320)
    ]
    assert [(w["busy"], w["slots"]) for w in status["workers"]] == [(1, 2)]

    either_site.run("cancel d")
    assert command.wait().status == 3
    assert "resume d" in command.err
    either_site.run(f"{LABEL} --max-seconds 0.1")
    assert either_site.rows("SELECT number, status FROM labels WHERE status <> 'optimal'") == [
        (5, "limit")
    ]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_inside_a_kernel_keeps_finished_work_and_costs_no_attempt(site, number):
    command = start_with_a_slow_board(site, "--workers 2", prefix=AFRESH)
    children = command.children()
    command.signal_group(number)
    assert command.wait().status == 128 + number
    assert command.err.endswith("to continue, run: hstar resume d\n")
    assert site.value(SOLVED) >= 314
    assert site.rows("SELECT DISTINCT failures FROM jobs WHERE state <> 'done'") == [(0,)]
    assert site.value("SELECT count(*) FROM jobs WHERE state = 'running'") == 0
    assert living(children) == []
    assert "no worker is alive" in site.run("status").err


def test_children_save_their_work_and_end_when_the_command_is_killed(site):
    command = start_with_a_slow_board(site, "--workers 2", prefix=AFRESH)
    children = command.children()
    command.process.kill()
    wait_until(lambda: not any(locks.is_alive(child.pid) for child in children))
    assert site.value(SOLVED) >= 314


def test_a_job_that_keeps_crashing_fails_alone_and_can_be_retried(site, replace):
    replace("db.ledger._RETRY_SECONDS", 0.1)
    command = start_with_a_slow_board(site, "--workers 2")
    psutil.Process(busy_process(site)).kill()
    site.wait_for(f"SELECT ({SOLVED}) = 319")
    while command.is_alive:
        with suppress(psutil.NoSuchProcess, TimeoutError):
            running = "SELECT pid FROM jobs WHERE state = 'running'"
            psutil.Process(site.wait_for(running, 0.2)).kill()
    assert command.wait().status == 3
    assert "died: killed, crashed or out of memory" in command.err
    assert "1 job failed; to try again, run: hstar retry d" in command.err
    assert site.rows("SELECT state, failures FROM jobs WHERE state <> 'done'") == [("failed", 3)]
    assert "failed: process" in site.run("status").out

    site.change("UPDATE experiments SET max_nodes = 1000")
    site.run("resume d", status=3)
    site.run("retry d")
    assert site.value(SOLVED) == 319


def test_a_frozen_child_is_replaced(site, replace):
    replace("pipeline.jobs.solving.SLICE_SECONDS", 0.5)
    start_with_a_slow_board(site, "--workers 2", lease=2)
    frozen = psutil.Process(busy_process(site))
    frozen.suspend()
    wait_until(lambda: not frozen.is_running())
    site.wait_for(f"SELECT ({SOLVED}) = 319")


def test_a_half_stored_dataset_is_hidden_and_then_resumed(site, replace):
    replace("pipeline.datasets.producer._CHUNK_CHARACTERS", 10_000)
    with mock.patch.dict(forking.REPLACED, {"pipeline.library.bars.Bars.show": die_after_a_part}):
        assert site.start("label d --puzzle 2x4 --sample 3000").wait().status == -signal.SIGKILL
    assert 0 < site.value("SELECT stored FROM datasets") < 3000
    assert site.value("SELECT count(*) FROM labels") == 0
    assert "planning" in site.run("status").out
    site.run("resume")
    assert site.value("SELECT count(DISTINCT state) FROM labels WHERE status = 'optimal'") == 3000


@needs_root
def test_a_full_disk_ends_the_command_cleanly_and_loses_nothing():
    line = "label d --puzzle 3x4 --sample 30000 --workers 2"
    with small_disk(100) as disk, Site(disk, lease=2) as site:
        command = site.start(line)
        site.wait_for("SELECT count(*) FROM runs")
        with filled(disk):
            assert command.wait().status == 3
            assert "disk is full" in command.err.splitlines()[-1]
            assert "MB of disk" in site.run("pdb build --puzzle 4x4 --tiles 1-7", status=2).err
        site.run(line)
        assert site.value(SOLVED) == 30_000


def test_resume_counts_only_the_datasets_that_have_work_left(bench):
    bench.run("label done --puzzle 2x3 --sample 7")
    bench.interrupt("label begun --puzzle 2x3 --sample 5")
    submission = resubmit(Settings(db=str(bench.folder / "hstar.db")), None, ["cancelled"])
    submission.database.close()
    assert submission.instances == 5
