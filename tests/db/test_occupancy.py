"""SQLite on a file server. Each of two FUSE mounts has its own caches and locks, as a host has."""

import errno
import gc
import sqlite3
from contextlib import closing
from unittest import mock

import pytest

from db import locks, occupancy
from db.engine import Database
from db.errors import OccupiedError, StoreError
from scripts.lab.disk import read_only
from tests.privileges import needs_root

pytestmark = needs_root


@pytest.fixture(autouse=True)
def _quick_pulses(monkeypatch):
    monkeypatch.setattr(locks, "PULSE_SECONDS", 0.1)


def opened(folder):
    database = Database(str(folder / "a.db"))
    database.use_write_ahead_log()
    return database


def add(database, *numbers):
    with database.write() as connection:
        connection.exec_driver_sql("CREATE TABLE IF NOT EXISTS t (n, padding)")
        for number in numbers:
            connection.exec_driver_sql("INSERT INTO t VALUES (?, zeroblob(9000))", (number,))


def numbers_in(folder):
    with closing(Database(str(folder / "a.db"))) as database, database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        return connection.exec_driver_sql("SELECT n FROM t").scalars().all()


def freeze(database):
    with database.read() as connection:
        connection.connection.driver_connection._lock.fall_silent()


def test_hosts_take_turns_and_see_all_that_the_last_wrote(mounts):
    for turn in range(6):
        with closing(opened(mounts[turn % 2])) as database:
            add(database, turn)
            assert numbers_in(mounts[turn % 2]) == list(range(turn + 1))


def test_other_hosts_and_the_file_server_are_refused_while_one_has_it(mounts, tmp_path):
    left, right = mounts
    with closing(opened(left)) as database:
        add(database, 1)
        for folder in (right, tmp_path / "served"):
            with pytest.raises(OccupiedError, match=r"in use on .* one host at a time"):
                numbers_in(folder)
        with read_only(right), pytest.raises(OccupiedError, match="in use on"):
            numbers_in(right)
    with read_only(right):
        assert numbers_in(right) == [1]


def test_a_host_that_wakes_after_it_was_taken_for_dead_can_spoil_nothing(mounts, monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0.5)
    left, right = mounts
    sleeper = opened(left)
    add(sleeper, 1)
    freeze(sleeper)

    def sleep_in_a_transaction():
        with sleeper.write() as connection:
            successor.append(opened(right))
            add(successor[0], 2)
            # As if it had been frozen just after its last look at the lock.
            connection.exec_driver_sql("INSERT INTO t VALUES (-1, zeroblob(90000))")
            connection.exec_driver_sql("COMMIT")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    successor = []
    for attempt in (sleep_in_a_transaction, lambda: add(sleeper, -2)):
        with pytest.raises(OccupiedError, match="taken over by another host"):
            attempt()
    sleeper.close()
    gc.collect()
    add(successor[0], 3)
    assert numbers_in(right) == [1, 2, 3]
    successor[0].close()


def test_a_takeover_that_fails_is_left_to_the_next(mounts, tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0.5)
    left, right = mounts
    add(sleeper := opened(left), 1)
    freeze(sleeper)
    inode = (tmp_path / "served" / "a.db").stat().st_ino
    full = OSError(errno.ENOSPC, "No space left on device")
    with mock.patch("os.fsync", side_effect=full), pytest.raises(StoreError, match="No space"):
        numbers_in(right)
    assert numbers_in(right) == [1]
    assert (tmp_path / "served" / "a.db").stat().st_ino != inode


def test_a_file_that_is_open_without_the_lock_or_has_no_locks_is_refused(mounts, tmp_path):
    with closing(opened(tmp_path / "served")) as on_the_server:
        add(on_the_server, 1)
        with pytest.raises(OccupiedError, match="open in a program on an unknown host"):
            numbers_in(mounts[0])
    with (
        mock.patch("fcntl.lockf", side_effect=OSError(errno.ENOSYS, "as Lustre's noflock")),
        pytest.raises(StoreError, match="mounted without locks"),
    ):
        numbers_in(mounts[1])
    assert numbers_in(mounts[1]) == [1]


def test_the_mounts_are_unsafe_for_sqlite_alone(mounts):
    """Or the tests above would show nothing."""
    left, right = (sqlite3.connect(each / "a.db", timeout=0) for each in mounts)
    with closing(left), closing(right):
        for writer in (left, right):
            writer.execute("BEGIN EXCLUSIVE")
        assert left.in_transaction
        assert right.in_transaction


@pytest.mark.parametrize(
    ("kind", "is_shared"),
    [
        *((kind, True) for kind in ("nfs", "nfs4", "lustre", "gpfs", "beegfs", "ceph", "cifs")),
        *((kind, True) for kind in ("smbfs", "fuse.sshfs", "one of tomorrow")),
        *((kind, False) for kind in ("ext4", "xfs", "overlay", "apfs")),
    ],
)
def test_the_innermost_mount_of_the_real_file_decides(tmp_path, kind, is_shared):
    (tmp_path / "link.db").symlink_to(tmp_path / "home" / "a.db")
    table = {"/": "ext4", tmp_path / "home": kind, tmp_path / "ho": "nfs"}
    mounted = [mock.Mock(mountpoint=str(place), fstype=each) for place, each in table.items()]
    with mock.patch("psutil.disk_partitions", return_value=mounted):
        assert occupancy.is_shared(tmp_path / "link.db") == is_shared
        assert not occupancy.is_shared(tmp_path / "home.db")
