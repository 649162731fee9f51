import os
import signal

import pytest

import hstar
from tests import oracle
from tests.bench import OneProcess


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch, shared_tables):
    for name in [name for name in os.environ if name.startswith("HSTAR_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HSTAR_TABLES", str(shared_tables / "library"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _hearing_ctrl_c():
    """A shell's background job ignores it, and a test that sends it would then never end."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture
def eight():
    return hstar.puzzle("3x3")


@pytest.fixture(scope="session")
def truth():
    """The distance of each 8-puzzle in an array."""
    known = oracle.distances((*range(1, 9), 0), 3)
    return lambda boards: [known[tuple(board)] for board in boards.tolist()]


@pytest.fixture
def in_this_process(monkeypatch):
    """The jobs that a pool would do."""
    monkeypatch.setattr("pipeline.jobs.follow.LocalPool", OneProcess())


@pytest.fixture
def store(in_this_process):
    return hstar.open()
