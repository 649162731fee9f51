"""Limits end a search as a result, a stop ends it as none, and bounds are always true."""

import threading

import pytest

from pipeline.errors import StoppedError
from pipeline.search.control import Limits, StopFlag
from pipeline.search.domains.tiles.domain import TileDomain, _TileInstance
from pipeline.search.methods import Method
from pipeline.search.solver import Searcher
from tests.search.algorithms.helpers import graph, solve

FIFTEEN = TileDomain("4x4")
HARD, HARD_COST = "1 5 9 13 2 6 10 14 3 7 11 15 4 8 12 0", 72
EXACT = [
    ("bfs",),
    ("iterative-deepening",),
    ("uniform-cost",),
    ("bidirectional",),
    ("astar", "manhattan"),
    ("idastar", "manhattan"),
    ("batched-astar", "manhattan"),
]
INEXACT = [("dfs",), ("beam", "zero")] + [
    (name, "zero")
    for name in ("greedy", "weighted-astar", "hill-climbing", "annealing", "local-beam", "tabu")
]


@pytest.mark.parametrize("method", EXACT + INEXACT, ids=lambda method: method[0])
@pytest.mark.parametrize(
    ("name", "limits"),
    [
        ("nodes", Limits(max_nodes=5000)),
        ("seconds", Limits(max_seconds=0.01, max_nodes=10**15)),
        ("memory", Limits(max_bytes=250)),
    ],
)
def test_every_algorithm_obeys_every_limit(method, name, limits):
    found = solve(FIFTEEN, HARD, *method, limits=limits)
    assert (found.status, found.limit, found.cost, found.solution) == ("limit", name, None, None)
    assert found.lower_bound <= HARD_COST if method in EXACT else found.lower_bound is None
    assert found.generated == 5000 or name != "nodes"


def test_astar_fits_a_state_into_100_bytes_and_proves_a_bound():
    found = solve(FIFTEEN, HARD, "astar", "manhattan", limits=Limits(max_bytes=10_000_000))
    assert found.limit == "memory"
    assert 100_000 < found.expanded + found.peak_frontier < 10_000_000 / 17
    assert 40 < found.lower_bound <= HARD_COST


@pytest.mark.parametrize("method", EXACT, ids=lambda method: method[0])
def test_a_cost_limit_admits_that_very_cost(method):
    domain = TileDomain("3x3")
    assert solve(domain, "302158764", *method, limits=Limits(max_cost=17)).cost == 17
    found = solve(domain, "302158764", *method, limits=Limits(max_cost=16))
    assert (found.status, found.limit, found.lower_bound) == ("limit", "cost", 17)


@pytest.mark.parametrize(
    "algorithm", ["dfs", "bfs", "iterative-deepening", "greedy", "idastar", "beam"]
)
def test_a_cost_limit_never_proves_that_there_is_no_path(algorithm):
    found = solve(graph("A B 5, B C 5"), "A -> C", algorithm, limits=Limits(max_cost=7))
    assert (found.status, found.limit) == ("limit", "cost")


def test_idastar_resumes_from_a_proven_bound():
    state = "8 6 7 2 5 4 3 0 1"
    searcher = Searcher(TileDomain("3x3"), Method("idastar", "manhattan"))
    batch = searcher.batch([state, state], [0, 31], Limits())
    batch.run(StopFlag())
    fresh, resumed = batch.finished()
    assert fresh.cost == resumed.cost == 31
    assert resumed.generated < fresh.generated


@pytest.mark.parametrize(
    "method", [("idastar", "zero"), ("astar", "zero"), ("tabu", "zero"), ("batched-astar", "zero")]
)
def test_a_stop_keeps_what_was_finished_and_nothing_else(method):
    searcher, stop = Searcher(FIFTEEN, Method(*method)), StopFlag()
    batch = searcher.batch([FIFTEEN.goal, HARD], [0, 0], Limits(max_nodes=10**15))
    thread = threading.Thread(target=batch.run, args=[stop])
    thread.start()
    while thread.is_alive() and not batch.finished():
        thread.join(0.05)
    stop.set()
    thread.join()
    assert [outcome.cost for outcome in batch.finished()] == [0]
    with pytest.raises(StoppedError):
        searcher.solve(HARD, Limits(), stop)


def test_winding_down_ends_a_batch_after_the_instance_in_hand():
    batch = Searcher(FIFTEEN, Method("bfs")).batch([FIFTEEN.goal] * 3, [0] * 3, Limits())
    stop = StopFlag()
    stop.wind_down()
    batch.run(stop)
    assert len(batch.finished()) == 1


def test_a_solution_that_does_not_replay_is_a_crash(monkeypatch):
    monkeypatch.setattr(_TileInstance, "write", lambda self, moves: "L")
    with pytest.raises(RuntimeError, match="does not replay"):
        solve(TileDomain("3x3"), "123456708", "bfs")
