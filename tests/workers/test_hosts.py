"""Workers on hosts of their own: network namespaces, each joined to the servers' by a cable."""

import os
import subprocess

import pytest

from scripts.lab.servers import Postgres, Redis, wait_until
from scripts.lab.site import Site
from tests.privileges import needs_root

HUB, LEFT, RIGHT = (f"hstar-{name}-{os.getpid()}" for name in ("hub", "left", "right"))
SUBNETS = {LEFT: "10.77.1", RIGHT: "10.77.2"}


def ip(line):
    subprocess.run(["ip", *line.split()], check=True)


@pytest.fixture
def network():
    for namespace in (HUB, LEFT, RIGHT):
        ip(f"netns add {namespace}")
        ip(f"-n {namespace} link set lo up")
    for port, (namespace, subnet) in enumerate(SUBNETS.items()):
        ip(f"-n {HUB} link add port{port} type veth peer name cable netns {namespace}")
        for where, device, host in [(HUB, f"port{port}", 1), (namespace, "cable", 2)]:
            ip(f"-n {where} address add {subnet}.{host}/24 dev {device}")
            ip(f"-n {where} link set {device} up")
    yield
    for namespace in (HUB, LEFT, RIGHT):
        ip(f"netns delete {namespace}")


@needs_root
def test_two_hosts_finish_while_one_is_cut_off_and_comes_back(network, tmp_path):
    with Postgres(namespace=HUB) as postgres, Redis(namespace=HUB) as redis:
        name = postgres.new_database()
        broker = f"redis+socket://:{redis.password}@{redis.folder}/socket"
        with Site(tmp_path, db=postgres.socket_url(name), broker=broker, lease=3) as site:

            def on(namespace):
                hub = f"{SUBNETS[namespace]}.1"
                urls = {"db": postgres.url(name, hub), "broker": redis.url(hub)}
                return {
                    "prefix": ["ip", "netns", "exec", namespace],
                    "tables": tmp_path / namespace,
                    **urls,
                }

            def jobs(worker, condition):
                [child] = worker.children()
                return f"SELECT count(*) FROM jobs WHERE pid = {child.pid} AND {condition}"

            left, right = (site.worker("--concurrency 1", **on(each)) for each in (LEFT, RIGHT))
            options = "--puzzle 4x4 --tiles 1-5 --tiles 6-10 --tiles 11-15 --detach"
            site.run(f"label d {options} --sample 400")
            site.wait_for(jobs(right, "kind = 'solve' AND state = 'done'"))
            fetched = {path: path.stat().st_ino for path in (tmp_path / RIGHT).glob("*.pdb")}

            def cut_during_a_job():
                ip(f"-n {HUB} link set port1 down")
                return site.value(jobs(right, "state = 'running'")) or ip(
                    f"-n {HUB} link set port1 up"
                )

            wait_until(cut_during_a_job)
            cut_off = "SELECT max(last_number) FROM jobs WHERE error LIKE '%stopped answering'"
            last = site.wait_for(cut_off)
            site.wait_until_idle()
            ip(f"-n {HUB} link set port1 up")

            left.process.terminate()
            left.wait()
            site.run(f"label later {options} --sample {last}")
            site.wait_until_idle()

            labels = "SELECT number, state, solution FROM labels WHERE dataset = '{}' ORDER BY 1"
            assert site.rows(labels.format("d"))[:last] == site.rows(labels.format("later"))
            assert site.value("SELECT count(*) FROM labels WHERE status = 'optimal'") == 400 + last
            assert len(fetched) == 3
            assert fetched == {path: path.stat().st_ino for path in fetched}
