"""The manual's scripts, run as Slurm would run them."""

import os
import re
import signal
import stat
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from db import locks
from scripts.lab.servers import postgres_program, wait_until
from scripts.lab.site import HSTAR, Running, Site
from tests.bench import Bench
from tests.privileges import needs_root

DOCS = Path(__file__).parents[2] / "docs"
WORDS = "night --puzzle 2x4 --sample 40 --tiles 1-4"
ROWS = "SELECT number, state, status, optimal_cost, solution FROM labels ORDER BY number"


@pytest.fixture
def expected(tmp_path):
    with Site(tmp_path / "calm", tables=tmp_path / "tables") as calm:
        Bench(calm).run(f"label {WORDS}")
        return calm.rows(ROWS)


@pytest.fixture
def submit(tmp_path):
    """Start a script in a folder, with those of Slurm's variables."""
    (programs := tmp_path / "bin").mkdir()
    # PostgreSQL refuses root, who in this namespace has another number.
    disguise = "unshare --user --map-user=nobody" * (os.geteuid() == 0)
    stand_ins = {
        **{name: f'exec {disguise} {postgres_program(name)} "$@"' for name in ("initdb", "pg_ctl")},
        "hstar": f'exec {HSTAR} "$@"',
        "srun": f'echo $$ > {programs}/step; shift; exec "$@"',
        "scancel": f"kill $(cat {programs}/step)",
    }
    for name, command in stand_ins.items():
        (programs / name).write_text(f"#!/bin/sh\n{command}\n")
        (programs / name).chmod(0o755)

    def start(name, folder, **variables):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("HSTAR_")} | {
            "PATH": f"{programs}:{os.environ['PATH']}",
            "HSTAR_TABLES": str(tmp_path / "tables"),
            "SLURMD_NODENAME": "127.0.0.1",
            **{f"SLURM_{k}": str(v) for k, v in (job | variables).items()},
        }
        command = ["sh", DOCS / "examples" / name, *WORDS.split()]
        return Running(command, folder, environment, forks=False)

    job = {"JOB_ID": os.getpid(), "NTASKS": 1, "CPUS_PER_TASK": 1}
    yield start
    signal_the_job(signal.SIGKILL)


def the_job():
    def is_in_it(process):
        with suppress(psutil.Error):
            return process.environ().get("SLURM_JOB_ID") == str(os.getpid())

    found = list(filter(is_in_it, psutil.process_iter()))
    return {each for process in found for each in (process, *process.children(recursive=True))}


def signal_the_job(*numbers):
    processes = the_job()
    for number in numbers:
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
    wait_until(lambda: not any(locks.is_alive(process.pid) for process in processes))


def test_the_manual_shows_the_script_as_it_is():
    assert (DOCS / "examples" / "shards.sbatch").read_text() in (DOCS / "slurm.md").read_text()


@needs_root
def test_an_array_of_shards_on_two_hosts_merges_into_the_dataset(submit, mounts, expected):
    def task(number, host):
        return submit("shards.sbatch", mounts[host], ARRAY_TASK_ID=number, ARRAY_TASK_COUNT=2)

    assert [each.wait().status for each in [task(1, host=0), task(2, host=1)]] == [0, 0]

    [merging] = re.findall(r"^hstar (merge night.*)", (DOCS / "slurm.md").read_text(), re.MULTILINE)
    words = subprocess.check_output(f"echo {merging}", shell=True, cwd=mounts[1], text=True)
    with Site(mounts[1]) as login:
        login.run(words)
        assert login.rows(ROWS) == expected


def test_a_job_with_servers_of_its_own_continues_and_shows_no_password(submit, site, expected):
    cut_off = submit("celery.sbatch", site.folder)
    wait_until(lambda: "is ready" in cut_off.err or not cut_off.is_alive)
    assert cut_off.is_alive, cut_off.err
    commands, secrets = "", {(site.folder / "servers" / "password").read_text().strip()}
    for process in the_job():
        with suppress(psutil.Error):
            commands += " ".join(process.cmdline())
            secrets |= set(re.findall(r"//:(\w+)@", process.environ().get("HSTAR_BROKER", "")))
    assert len(secrets) == 2
    port = 20000 + os.getpid() % 5000 * 2
    for refusal, stranger in [
        ("no password", [postgres_program("psql"), "-wh127.0.0.1", f"-p{port}", "-Uhstar"]),
        ("NOAUTH", ["redis-cli", "-p", str(port + 1), "ping"]),
    ]:
        answer = subprocess.run(stranger, capture_output=True, text=True)
        assert refusal in answer.stdout + answer.stderr
    signal_the_job(signal.SIGCONT, signal.SIGTERM)
    assert cut_off.wait().status == 128 + signal.SIGTERM

    again = submit("celery.sbatch", site.folder).wait()
    assert again.status == 0, again.err
    assert site.rows(ROWS) == expected
    assert not (site.folder / "servers" / "data" / "postmaster.pid").exists()
    assert stat.S_IMODE((site.folder / "servers").stat().st_mode) == 0o700
    assert not any(each in commands + cut_off.err + again.out + again.err for each in secrets)
