"""Limits of control groups, on mock trees, and those that Slurm only announces."""

import os
import subprocess
import sys

import pytest

from pipeline import cgroups, host

MB = 1_000_000
V1_UNLIMITED = 9223372036854771712

HOSTS = {
    "a container": (
        "0::/",
        {
            "memory.max": 90 * MB,
            "memory.stat": f"anon {6 * MB}\nfile {9 * MB}\nshmem {4 * MB}",
            "cpu.max": "150 100",
        },
    ),
    "systemd, with limits on the slice": (
        "0::/work.slice/hstar.service",
        {
            "work.slice/memory.max": "max",
            "work.slice/memory.high": 90 * MB,
            "work.slice/memory.stat": f"anon {10 * MB}",
            "work.slice/cpu.max": "200000 100000",
            "work.slice/hstar.service/memory.max": 95 * MB,
            "work.slice/hstar.service/cpu.max": "max 100000",
        },
    ),
    "Slurm on version 1": (
        "5:cpu,cpuacct:/slurm/job_7/step_0\n4:memory:/slurm/job_7/step_0\n1:name=systemd:/\n0::/",
        {
            "memory/memory.limit_in_bytes": V1_UNLIMITED,
            "memory/slurm/job_7/memory.limit_in_bytes": 90 * MB,
            "memory/slurm/job_7/memory.stat": f"rss 0\ntotal_cache 9\ntotal_rss {10 * MB}",
            "memory/slurm/job_7/step_0/memory.limit_in_bytes": V1_UNLIMITED,
            "cpu,cpuacct/cpu.cfs_quota_us": -1,
            "cpu,cpuacct/cpu.cfs_period_us": 100000,
            "cpu,cpuacct/slurm/job_7/cpu.cfs_quota_us": 200000,
            "cpu,cpuacct/slurm/job_7/cpu.cfs_period_us": 100000,
        },
    ),
    "a container on version 1, which sees its group as the root": (
        "5:cpuacct,cpu:/docker/a:b\n4:memory:/docker/a:b",
        {
            "memory/memory.limit_in_bytes": 90 * MB,
            "memory/memory.stat": f"shmem {MB}\ntotal_rss {6 * MB}\ntotal_shmem {4 * MB}",
            "cpu/cpu.cfs_quota_us": 200000,
            "cpu/cpu.cfs_period_us": 100000,
        },
    ),
}


@pytest.fixture
def trees(tmp_path, monkeypatch):
    monkeypatch.setattr(cgroups, "MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(cgroups, "TREES", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    return tmp_path


@pytest.mark.parametrize("kind", HOSTS)
def test_the_tightest_limit_of_any_enclosing_group_holds(trees, kind):
    membership, files = HOSTS[kind]
    for name, content in (files | {"membership": membership}).items():
        (trees / name).parent.mkdir(parents=True, exist_ok=True)
        (trees / name).write_text(f"{content}\n")
    assert (host.cores(), host.total_memory(), host.free_memory()) == (2, 90 * MB, 80 * MB)


def test_a_host_without_groups_has_no_limit(trees):
    assert host.cores() == 64
    assert host.total_memory() >= host.free_memory() > 90 * MB


@pytest.mark.parametrize(
    ("variables", "cores", "mebibytes"),
    [
        ("CPUS_PER_TASK=4 CPUS_ON_NODE=4 MEM_PER_NODE=900", 4, 900),
        ("CPUS_ON_NODE=6 MEM_PER_CPU=100", 6, 600),
        ("CPUS_PER_TASK=128 MEM_PER_NODE=900", 64, 900),
        ("CPUS_ON_NODE=12 MEM_PER_CPU=100 STEP_TASKS_PER_NODE=2(x3),4 NODEID=2", 6, 600),
        ("CPUS_ON_NODE=12 MEM_PER_CPU=100 STEP_TASKS_PER_NODE=2(x3),4 NODEID=3", 3, 300),
        ("CPUS_PER_TASK= MEM_PER_NODE=0", 64, None),
    ],
)
def test_slurms_variables_hold_without_groups(trees, monkeypatch, variables, cores, mebibytes):
    whole = host.total_memory()
    for variable in variables.split():
        monkeypatch.setenv(*f"SLURM_{variable}".split("="))
    assert (host.cores(), host.total_memory()) == (cores, mebibytes << 20 if mebibytes else whole)


def test_what_the_other_processes_of_a_slurm_job_take_is_not_free(trees, monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "4000")
    monkeypatch.setenv("SLURM_JOB_ID", str(os.getpid()))
    holding = [sys.executable, "-c", f"held = b'x' * {200 * MB}; print(flush=True); input()"]
    before, taken = host.free_memory(), []
    for job in (os.getpid(), 0):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(holding, env={"SLURM_JOB_ID": str(job)}, **pipes) as other:
            other.stdout.readline()
            taken.append(before - host.free_memory())
            other.communicate(b"\n")
    assert before < 4000 << 20
    assert taken == pytest.approx([200 * MB, 0], abs=20 * MB)
