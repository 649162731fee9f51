"""One instance that fails costs only itself, and work that is removed never passes for done."""

import json

import pytest

from db import catalog
from pipeline.errors import HstarError
from tests.bench import Bench

FRAGILE = """
import os
class Fragile:
    parse, format = int, str
    def is_goal(self, state): return state == 0
    def successors(self, state):
        if {when}: {how}
        yield 'home', 0, state
"""
LABEL = "label d --domain fragile.py:Fragile --from states.txt"
UNSOLVED = "SELECT number FROM labels WHERE status <> 'optimal' ORDER BY 1"


@pytest.fixture(autouse=True)
def _retry_at_once(monkeypatch):
    monkeypatch.setattr("db.ledger._RETRY_SECONDS", 0)


def prepare(bench, size, when, how="raise ValueError('brittle')"):
    bench.write("fragile.py", FRAGILE.format(when=when, how=how))
    bench.write("states.txt", "".join(f"{1000 + n}\n" for n in range(1, size + 1)))


def test_an_error_fails_its_instance_alone_and_status_names_it(either_site):
    bench = Bench(either_site)
    prepare(bench, 320, "state in (1001, 1015, 1016, 1320)")
    with pytest.raises(HstarError, match="4 jobs failed"):
        bench.run(LABEL)
    assert either_site.rows(UNSOLVED) == [(1,), (15,), (16,), (320,)]
    lines = bench.run("status").splitlines()
    assert any("(d, number 15: 1015) failed" in line and "brittle" in line for line in lines)
    troubles = json.loads(bench.run("status --json"))["troubles"]
    assert sorted(each["instance"] for each in troubles) == ["1001", "1015", "1016", "1320"]
    assert either_site.value("SELECT sum(size) FROM jobs") == 320


def test_an_instance_that_kills_its_process_fails_alone(bench):
    prepare(bench, 100, "state == 1005", "os._exit(9)")
    assert "number 5: 1005) failed" in bench.site.run(f"{LABEL} --workers 1", status=3).err
    assert bench.site.rows(UNSOLVED) == [(5,)]


def test_a_plugin_that_always_fails_is_not_tried_on_every_instance(bench, monkeypatch):
    monkeypatch.setattr("pipeline.jobs.solving._HOPELESS_FAILURES", 2)
    prepare(bench, 3200, "True")
    with pytest.raises(HstarError, match="jobs failed"):
        bench.run(LABEL)
    assert bench.site.value("SELECT count(*) FROM jobs") < 100


def test_work_that_is_removed_while_it_is_awaited_is_an_error(bench):
    def remove():
        with bench.site.database.write() as connection:
            catalog.remove_dataset(connection, 1)

    bench.pool.before_each_job = remove
    with pytest.raises(HstarError, match="was removed"):
        bench.run("label d --puzzle 2x2 --all")
