"""Live functions: what identifies one, and who may do its jobs."""

import os
import signal
import threading
import time
from functools import lru_cache, partial

import numpy as np
import pytest

import hstar
from pipeline.library.fingerprint import fingerprint
from tests import oracle

DISTANCES = oracle.distances((1, 2, 3, 4, 5, 0), 3)
SCALE = [1]


class Table:
    """A model that can be trained further, by as little as one state."""

    def __init__(self):
        self.values = dict(DISTANCES)

    def __call__(self, boards):
        return [self.values[tuple(board)] for board in boards.tolist()]


@pytest.fixture
def small(store):
    store.label("d", "2x3", sample=12)
    return store


def column(store, query):
    return store.sql(query).column(0).to_pylist()


def test_a_model_that_changed_on_one_state_keeps_none_of_its_results(small):
    model, puzzle = Table(), hstar.puzzle("2x3")
    shown = partial(column, small, "SELECT DISTINCT algorithm FROM results WHERE heuristic = 'net'")
    assert not small.check("d", {"net": model}).has_violations
    assert not small.check(puzzle, {"net": model}).has_violations
    small.run("d", algorithm="astar", heuristic={"net": model})
    small.run("d", algorithm="greedy", heuristic={"net": model})
    assert sorted(shown()) == ["astar", "greedy"]
    assert column(small, "SELECT heuristic FROM verdicts WHERE dataset = 'd'") == ["net"]

    model.values[1, 2, 3, 4, 0, 5] = 99
    small.run("d", algorithm="greedy", heuristic={"net": model})
    assert shown() == ["greedy"]
    assert column(small, "SELECT heuristic FROM verdicts WHERE dataset = 'd'") == []
    assert small.check(puzzle, {"net": model})["heuristics"]["net"]["overestimates"] == 1


def test_a_change_that_nothing_shows_is_computed_all_the_same(small, tmp_path):
    def net(boards):
        return (boards == [1, 2, 3, 4, 0, 5]).all(axis=1) * np.load("weight.npy")

    nodes, faults = [], []
    for weight in (0, 99):
        np.save("weight.npy", weight)
        nodes += [small.run("d", heuristic=net)[0]["mean expanded"]]
        faults += [small.check("d", net).has_violations]
    assert nodes[0] != nodes[1]
    assert faults == [False, True]


def scaled(boards):
    return boards[:, 0] * SCALE[0]


def test_a_fingerprint_sees_globals_closures_code_and_caches(monkeypatch):
    weights, model, cached = np.zeros(3), Table(), lru_cache(scaled)
    things = [scaled, cached, lambda b: b @ weights, model.__call__, partial(Table.__call__, model)]
    before = list(map(fingerprint, things))
    assert list(map(fingerprint, things)) == before
    monkeypatch.setitem(globals(), "SCALE", [2])
    weights[1] = model.values[1, 2, 3, 4, 5, 0] = 1
    assert not set(map(fingerprint, things)) & set(before)
    assert fingerprint(lambda b: b + 1) != fingerprint(lambda b: b + 2)
    locked = partial(scaled, threading.Lock())
    assert fingerprint(locked) != fingerprint(locked)


def test_a_function_may_use_its_puzzle(small):
    puzzle = hstar.puzzle("2x3")
    for algorithm in ("astar", "greedy"):
        small.run("d", algorithm=algorithm, heuristic=lambda b: puzzle.estimate(b, "manhattan"))
    assert column(small, "SELECT count(*) FROM results WHERE heuristic = 'lambda'") == [24]


def test_an_error_comes_back_with_its_cause_and_costs_no_earlier_result(small):
    model = Table()
    small.run("d", heuristic={"net": model})
    with pytest.raises(hstar.InputError, match=r"^net raised ZeroDivisionError") as raised:
        small.run("d", heuristic={"net": lambda boards: 1 / 0})
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    assert column(small, "SELECT count(*) FROM results WHERE heuristic = 'net'") == [12]

    del model.values[1, 2, 3, 4, 0, 5]
    for call in (small.run, small.check):
        with pytest.raises(hstar.InputError, match=r"KeyError.* on board 1 2 3 4 0 5") as raised:
            call("d", heuristic={"net": model})
        assert isinstance(raised.value.__cause__, KeyError)
    assert column(small, "SELECT id FROM jobs WHERE state IN ('queued', 'running')") == []


def test_a_model_that_learns_while_it_is_used_is_refused(small):
    calls = []

    def net(boards):
        calls.append(len(boards))
        return np.full(len(boards), len(calls) > 30)

    with pytest.raises(hstar.InputError, match="changed while the function was in use"):
        small.run("d", heuristic=net)


def test_two_callables_need_two_names(small):
    with pytest.raises(ValueError, match="two heuristics are called Table"):
        small.check("d", [Table(), Table()])


def test_no_worker_or_resume_touches_a_live_functions_jobs(cluster):
    cluster.worker("--concurrency 1")
    store = hstar.open(cluster.settings["db"], broker=cluster.settings["broker"])
    store.label("d", "2x3", sample=12)
    of_net = (
        "FROM jobs JOIN experiments e ON e.id = experiment_id WHERE heuristic_short_name = 'net'"
    )
    model, others_have_tried = Table(), []

    def net(boards):
        if threading.current_thread() is not threading.main_thread() and not others_have_tried:
            cluster.wait_for("SELECT count(*) = 12 FROM results WHERE heuristic = 'md'")
            others_have_tried.append(cluster.start("resume d", broker=None).wait(60))
        return model(boards)

    totals = store.run("d", algorithm="astar", heuristic={"net": net, "md": "manhattan"})
    assert [(row["optimal"], row["solved"]) for row in totals] == [(0, 12), (12, 0)]
    assert "left as it is" in others_have_tried[0].err
    assert cluster.rows(f"SELECT DISTINCT epoch, failures, pid {of_net}") == [(1, 0, os.getpid())]
    assert os.getpid() not in column(store, f"SELECT pid {of_net.replace('net', 'md')}")
    with pytest.raises(ValueError, match="no worker can call"):
        store.run("d", heuristic=net, detach=True)


def test_ctrl_c_cancels_what_is_left_for_good(small, bench):
    def net(boards):
        if threading.current_thread() is not threading.main_thread() and not sent:
            sent.append(signal.pthread_kill(threading.main_thread().ident, signal.SIGINT))
            time.sleep(0.2)
        return np.zeros(len(boards))

    sent = []
    with pytest.raises(KeyboardInterrupt):
        small.run("d", heuristic=net)
    states = "SELECT DISTINCT state FROM jobs WHERE state <> 'done'"
    assert column(small, states) == ["cancelled"]
    small.resume("d")
    assert column(small, states) == ["cancelled"]
    assert small.run("d", heuristic=net)[0]["solved"] == 12
    assert small.status("d").datasets[0].state == "done"


def test_an_unchanged_model_keeps_its_checks_of_other_splits(store):
    store.label("d", "2x3", sample=60)
    model, query = Table(), "SELECT DISTINCT split FROM estimates ORDER BY 1"
    for split in ("test", "validation"):
        store.check("d", {"net": model}, split=split, paths=0)
    assert column(store, query) == ["test", "validation"]
    assert store.report("d", split="test").tables["quality"]["heuristic"].to_pylist() == ["net"]
    model.values[1, 2, 3, 4, 0, 5] = 0
    store.check("d", {"net": model}, split="test", paths=0)
    assert column(store, query) == ["test"]
