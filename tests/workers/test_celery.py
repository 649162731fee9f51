import base64
import json
import signal
import sys

from pipeline.tables import fleet
from scripts.lab.servers import TlsRedis, wait_until
from tests.jobs.test_local import SOLVED, living, start_with_a_slow_board

LABEL = "label d --puzzle 3x4 --sample 2000 --detach"


def test_detached_work_waits_for_workers_and_survives_a_lost_queue(cluster, redis, postgres):
    assert "no worker is alive" in cluster.run(LABEL).err
    assert cluster.value("SELECT count(*) FROM labels WHERE status = 'pending'") == 2000
    assert "no worker is alive" in cluster.run("status").err
    messages = [json.loads(message) for message in redis.client().lrange("hstar.builds", 0, -1)]
    assert {message["content-type"] for message in messages} == {"application/json"}
    arguments = sorted(json.loads(base64.b64decode(message["body"]))[:2] for message in messages)
    assert arguments == [
        [[n], {}] for (n,) in cluster.rows("SELECT id FROM jobs WHERE kind = 'build' ORDER BY id")
    ]
    assert redis.client().llen("hstar.solves") == 0

    redis.client().flushall()
    builder = cluster.worker("--only builds", tables=cluster.folder / "builder")
    cluster.wait_for("SELECT count(*) = 0 FROM pattern_databases WHERE sha256 IS NULL")
    assert cluster.value(SOLVED) == 0
    assert "no worker is alive to take it" in cluster.run("status").err
    redis.restart()
    solver = cluster.worker("--only solves")
    watched = cluster.run("status --watch")
    assert cluster.value(SOLVED) == 2000

    said = builder.err + solver.err + watched.out + watched.err
    assert redis.password not in said
    assert postgres.password not in said


def test_a_workers_builds_follow_each_other_with_no_message_published_again(cluster, replace):
    replace("db.upkeep._IN_FLIGHT_SECONDS", 3600)
    cluster.run("label d --puzzle 2x4 --sample 2 --tiles 1-2 --tiles 3-4 --tiles 5-7 --detach")
    cluster.worker()
    cluster.wait_until_idle(60)
    assert cluster.value(SOLVED) == 2


def test_a_repeated_label_has_its_tables_and_waits_for_no_worker_to_choose_them(cluster, replace):
    line = "label d --puzzle 4x4 --sample 2 --detach"
    cluster.run(line)
    tiny = fleet._ANY_WORKER._replace(memory=1)
    replace("pipeline.tables.fleet._ANY_WORKER", tiny)  # so that any choice needs a real worker
    assert "waiting for a worker" not in cluster.run(line).err


def test_a_worker_stops_inside_a_kernel_and_keeps_what_it_finished(cluster):
    worker = cluster.worker()
    start_with_a_slow_board(cluster, "--detach")
    children = worker.children()
    worker.process.terminate()
    assert worker.wait().status == 128 + signal.SIGTERM
    assert "any worker can continue" in worker.err
    assert living(children) == []
    assert cluster.value(SOLVED) >= 314
    assert cluster.rows("SELECT DISTINCT state, failures FROM jobs WHERE state <> 'done'") == [
        ("queued", 0)
    ]
    assert cluster.value("SELECT count(*) FROM workers") == 0


def test_a_worker_of_another_version_refuses_and_says_why(cluster):
    cluster.run("label d --puzzle 2x2 --all --detach")
    cluster.change("UPDATE jobs SET protocol = 99")
    worker = cluster.worker()
    wait_until(lambda: "planned for protocol 99" in worker.err)
    assert "planned for protocol 99" in cluster.run("status").out
    assert cluster.value("SELECT sum(failures) + (SELECT count(*) FROM runs) FROM jobs") == 0
    worker.process.terminate()
    worker.wait()
    assert "planned for protocol 99" in cluster.run("resume", status=3, broker=None).err


def test_a_worker_that_spawns_as_on_macos_works_over_tls(cluster):
    spawning = (
        "import billiard, sys; billiard.set_start_method('spawn'); del sys.argv[0]; "
        "from pipeline.__main__ import start; start()"
    )
    with TlsRedis() as server:
        broker = f"{server.url()}?ssl_ca_certs={server.certificate}"
        cluster.run("label d --puzzle 2x2 --all --detach", broker=broker)
        worker = cluster.worker(
            "--concurrency 1", broker=broker, prefix=[sys.executable, "-c", spawning]
        )
        cluster.wait_until_idle()
        assert cluster.value(SOLVED) == 12
        assert any("spawn_main" in " ".join(child.cmdline()) for child in worker.children())
        server.stop()
        wait_until(lambda: "Cannot connect" in worker.err)
        worker.process.terminate()
        assert worker.wait().status == 128 + signal.SIGTERM
    assert not any(secret in worker.err for secret in (server.password, "://", "Traceback"))
