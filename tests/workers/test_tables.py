"""How tables reach workers' memory, and other hosts, which here are other folders."""

import signal
import time
from contextlib import contextmanager

import pytest

from db import transfers
from pipeline.errors import UnfitHostError
from pipeline.tables import capacity
from scripts.lab.servers import wait_until
from tests.tables.holding import mapped

TABLE = "--puzzle hanoi-11 --tiles 1-11"
LABEL = f"label d {TABLE} --sample 200"
NAME = "hanoi-11-discs.pdb"
PARTS = "SELECT count(*) FROM pattern_database_parts"
OPTIMAL = "SELECT count(*) FROM labels WHERE status = 'optimal'"
PART_BYTES, PARTS_IN_ALL = 1 << 18, 17


@pytest.fixture(autouse=True)
def _small_parts_and_little_patience(replace):
    replace("db.transfers.PART_BYTES", PART_BYTES)
    replace("pipeline.tables.fetching._LEAST_PATIENCE", 1.5)


@pytest.fixture
def built(cluster):
    """The table's bytes. It is in the cluster's own folder, and no worker is running."""
    cluster.run(f"pdb build {TABLE}", broker=None)
    return (cluster.tables / NAME).read_bytes()


@pytest.fixture
def only_meanwhile(replace):
    """Replace something for just the commands that start in the block."""

    @contextmanager
    def meanwhile(name, value, original):
        replace(name, value)
        yield
        replace(name, original)

    return meanwhile


def no_room(*_):
    raise UnfitHostError("this host is too small to build")


@pytest.fixture
def stranger(cluster, only_meanwhile):
    """Start a worker that has its own folder, and cannot build."""

    def start(name="stranger"):
        original = capacity.require_room_to_build
        with only_meanwhile("pipeline.tables.capacity.require_room_to_build", no_room, original):
            return cluster.worker("--only solves --concurrency 1", tables=cluster.folder / name)

    return start


def held_by(*workers):
    return [set(mapped(child.pid)) for worker in workers for child in worker.children()]


def test_workers_of_one_folder_store_no_bytes_and_hold_one_copy_until_idle(cluster, replace):
    replace("workers.app._IDLE_SECONDS", 2)
    builder = cluster.worker("--only builds --concurrency 1")
    cluster.run(f"pdb build {TABLE}")
    assert held_by(builder) == [set()]
    workers = [cluster.worker("--only solves --concurrency 1") for _ in range(2)]
    cluster.run(f"label d {TABLE} --sample 20000 --detach")
    first, second = wait_until(lambda: all(held := held_by(*workers)) and held)
    assert first == second
    assert len(first) == 1
    cluster.run("cancel d")
    wait_until(lambda: not any(held_by(*workers)))
    cluster.run(LABEL.replace(" d ", " later "))
    assert cluster.value(f"{OPTIMAL} AND dataset = 'later'") == 200
    assert (
        cluster.value(PARTS) == cluster.value("SELECT count(*) FROM pattern_database_requests") == 0
    )


def hang_at_the_fifth_part(connection, table_id, part, data, store=transfers.store_part):
    time.sleep(600 * (part == 4))
    store(connection, table_id, part, data)


def test_another_host_takes_over_from_a_sender_that_is_killed(
    cluster, built, stranger, only_meanwhile
):
    with only_meanwhile("db.transfers.store_part", hang_at_the_fifth_part, transfers.store_part):
        first = cluster.worker("--only builds --concurrency 1")
    stranger()
    cluster.run(f"{LABEL} --detach")
    wait_until(lambda: cluster.value(PARTS) == 4)
    first.signal_group(signal.SIGKILL)
    cluster.worker("--only builds --concurrency 1")
    cluster.wait_until_idle()
    assert (cluster.value(OPTIMAL), cluster.value(PARTS)) == (200, PARTS_IN_ALL)
    assert (cluster.folder / "stranger" / NAME).read_bytes() == built


def test_stored_parts_serve_with_no_sender_and_damaged_ones_are_sent_again(
    cluster, built, stranger
):
    sender, first = cluster.worker("--only builds --concurrency 1"), stranger("first")
    cluster.run(LABEL)
    first.signal_group(signal.SIGKILL)
    cluster.change("UPDATE pattern_database_parts SET data = 'damage' WHERE part = 3")
    second = stranger("second")
    cluster.run(LABEL.replace(" d ", " e "))
    assert "was damaged; it is sent again" in second.err
    for worker in (sender, second):
        worker.signal_group(signal.SIGKILL)
    stranger("third")
    cluster.run(LABEL.replace(" d ", " f "))
    for name in ("first", "second", "third"):
        assert (cluster.folder / name / NAME).read_bytes() == built


def test_a_damaged_file_is_not_sent_and_the_host_builds_its_own(cluster, built):
    (cluster.tables / NAME).write_bytes(built[:999] + b"damage" + built[1005:])
    holder = cluster.worker("--only builds --concurrency 1")
    cluster.worker("--only solves --concurrency 1", tables=cluster.folder / "other")
    cluster.run(LABEL)
    assert holder.err.count("is damaged") == 1
    assert (cluster.value(OPTIMAL), cluster.value(PARTS)) == (200, 0)
    assert (cluster.folder / "other" / NAME).read_bytes() == built


def test_a_table_that_is_lost_with_its_host_goes_back_to_the_builders(cluster, built, stranger):
    stranger()
    cluster.run(f"{LABEL} --detach")
    cluster.wait_for("SELECT state = 'queued' FROM jobs WHERE kind = 'build'")
    cluster.worker("--only builds --concurrency 1", tables=cluster.folder / "builder")
    cluster.wait_until_idle()
    assert cluster.value(OPTIMAL) == 200
    assert (cluster.folder / "stranger" / NAME).read_bytes() == built


def test_a_local_command_sends_too(cluster, built, stranger):
    cluster.start(
        "label slow --puzzle hanoi-13 --tiles 1-11 --sample 20000 --workers 1", broker=None
    )
    cluster.wait_for("SELECT count(*) FROM workers WHERE is_local")
    stranger()
    wait_until((cluster.folder / "stranger" / NAME).exists)
    assert (cluster.folder / "stranger" / NAME).read_bytes() == built
