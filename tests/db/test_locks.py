"""Each holder is a real process. One that is `elsewhere` cannot be seen to die."""

import multiprocessing
import os
import signal
import threading
import time
from contextlib import contextmanager
from unittest import mock

import pytest

from db import locks
from db.locks import Lock
from scripts.lab.servers import wait_until
from tests.privileges import needs_root

FORK = multiprocessing.get_context("fork")
pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")


@pytest.fixture(autouse=True)
def _quick_pulses(monkeypatch):
    monkeypatch.setattr(locks, "PULSE_SECONDS", 0.05)


def move_elsewhere():
    """To a host of its own, on which it has the same pid as every other that moves."""
    locks.boot = mock.Mock(return_value=os.urandom(4).hex())
    locks.os = mock.Mock(wraps=os, getpid=lambda: 4242)


@contextmanager
def holder(path, *, elsewhere, clock_error=0):
    def hold():
        if elsewhere:
            move_elsewhere()
        time.time = lambda true=time.time: true() + clock_error
        assert Lock(path).take()
        threading.Event().wait()

    (process := FORK.Process(target=hold)).start()
    try:
        wait_until(lambda: Lock(path).marks())
        yield process
    finally:
        process.kill()
        process.join()


@pytest.mark.parametrize("clock_error", [-3600, 3600])
def test_a_live_holder_keeps_the_lock_whatever_its_clock_and_a_frozen_one_loses_it(
    tmp_path, monkeypatch, clock_error
):
    monkeypatch.setattr(locks, "_PULSES_TO_LISTEN", 20)
    with holder(tmp_path / "lock", elsewhere=True, clock_error=clock_error) as process:
        lock = Lock(tmp_path / "lock", 1)
        with pytest.raises(TimeoutError):
            wait_until(lock.take, 1.5)
        os.kill(process.pid, signal.SIGSTOP)
        with lock:
            assert wait_until(lock.take)
            assert lock.was_seized
    assert not list(tmp_path.iterdir())


def test_a_holder_that_died_here_or_long_ago_is_not_waited_for(tmp_path):
    with holder(tmp_path / "here", elsewhere=False), holder(tmp_path / "there", elsewhere=True):
        assert not Lock(tmp_path / "here").take()
    with holder(tmp_path / "long ago", elsewhere=True, clock_error=-3600):
        pass
    with Lock(tmp_path / "here") as here, Lock(tmp_path / "long ago", 1000) as old:
        assert here.take()
        assert wait_until(old.take)
    assert not Lock(tmp_path / "there").take()


def test_a_holder_that_was_seized_knows_it_and_cannot_release_the_next(tmp_path):
    first, second = Lock(tmp_path / "lock"), Lock(tmp_path / "lock", 0.1)
    assert first.take()
    first.fall_silent()
    with second:
        wait_until(second.take)
        first.release()
        assert (first.is_held, second.is_held) == (False, True)


@needs_root
def test_many_hosts_take_turns_while_holders_are_killed(mounts, tmp_path):
    """Every tenth dies in its turn. The kernel's locks would not hold between the two mounts."""
    diary = tmp_path / "diary"

    def take_a_turn(number):
        move_elsewhere()
        with Lock(mounts[number % 2] / "lock", 1) as lock, diary.open("ab", buffering=0) as file:
            while not lock.take():
                lock.wait(lambda: None)
            file.write(b"%d " % number)
            time.sleep(0.01)
            file.write(b"%d " % number)
            if number % 10 == 0:
                os._exit(0)

    processes = [FORK.Process(target=take_a_turn, args=(n,)) for n in range(1, 25)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    turns = list(map(int, diary.read_text().split()))
    assert turns[::2] == turns[1::2]
    assert sorted(turns[::2]) == list(range(1, 25))
