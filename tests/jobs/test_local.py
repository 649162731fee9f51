import json
import signal
import time
from contextlib import suppress

import psutil
import pytest

from pipeline import host
from scripts.lab.disk import filled, small_disk
from scripts.lab.servers import wait_until
from scripts.lab.site import Site
from tests.privileges import needs_root

EASY = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 0 15"
ENDLESS = "1 5 9 13 2 6 10 14 3 7 11 15 4 8 12 0"  # with tables as weak as these
LABEL = "label d --puzzle 4x4 --goal blank-last --from boards.txt --tiles 1-3 --tiles 4-6 "
LABEL += "--tiles 7-9 --tiles 10-12 --tiles 13-15"
SOLVED = "SELECT count(*) FROM labels WHERE status = 'optimal'"


def start_with_a_slow_board(site, options="", **settings):
    """Job 1 of 32 has easy boards on both sides of the slow one, which a limit keeps whole."""
    (site.folder / "boards.txt").write_text("\n".join([EASY] * 4 + [ENDLESS] + [EASY] * 315))
    command = site.start(f"{LABEL} --max-seconds 3600 {options}", **settings)
    site.wait_for(f"SELECT ({SOLVED}) >= 310 AND count(*) = 1 FROM jobs WHERE state <> 'done'")
    time.sleep(0.5)  # for the easy boards before the slow one
    return command


def busy_process(site):
    return site.wait_for("SELECT pid FROM jobs WHERE state = 'running' AND first_number <= 5")


def test_a_slow_board_frees_its_neighbours_and_can_be_cancelled(either_site):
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
    command = start_with_a_slow_board(site, "--workers 2")
    children = command.children()
    command.signal_group(number)
    assert command.wait().status == 128 + number
    assert command.err.endswith("to continue, run: hstar resume d\n")
    assert site.value(SOLVED) >= 314
    assert site.rows("SELECT DISTINCT failures FROM jobs WHERE state <> 'done'") == [(0,)]
    assert site.value("SELECT count(*) FROM jobs WHERE state = 'running'") == 0
    assert not any(child.is_running() for child in children)
    assert "no worker is alive" in site.run("status").err


def test_children_save_their_work_and_end_when_the_command_is_killed(site):
    command = start_with_a_slow_board(site, "--workers 2")
    children = command.children()
    command.process.kill()
    wait_until(lambda: not any(host.is_alive(child.pid) for child in children))
    assert site.value(SOLVED) >= 314


def test_a_job_that_keeps_crashing_fails_alone_and_can_be_retried(site):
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


def test_a_frozen_child_is_replaced(site):
    start_with_a_slow_board(site, "--workers 2", lease=2)
    frozen = psutil.Process(busy_process(site))
    frozen.suspend()
    wait_until(lambda: not frozen.is_running())
    site.wait_for(f"SELECT ({SOLVED}) = 319")


def test_a_half_stored_dataset_is_hidden_and_then_resumed(site):
    producer = site.start("label d --puzzle 2x5 --sample 300000")
    site.wait_for("SELECT stored FROM datasets")
    producer.process.kill()
    producer.wait()
    assert site.value("SELECT count(*) FROM labels") == 0
    assert "planning" in site.run("status").out
    site.run("resume")
    assert (
        site.value("SELECT count(DISTINCT state) FROM labels WHERE status = 'optimal'") == 300_000
    )


@needs_root
def test_a_full_disk_ends_the_command_cleanly_and_loses_nothing():
    line = "label d --puzzle 3x4 --sample 100000 --workers 2"
    with small_disk(100) as disk, Site(disk, lease=2) as site:
        command = site.start(line)
        site.wait_for("SELECT count(*) FROM runs")
        with filled(disk):
            assert command.wait().status == 3
            assert "disk is full" in command.err.splitlines()[-1]
            assert "MB of disk" in site.run("pdb build --puzzle 4x4 --tiles 1-7", status=2).err
        site.run(line)
        assert site.value(SOLVED) == 100_000
