"""What is refused before any search, what the defaults are, and what a trace shows."""

import pytest

from pipeline.errors import InputError
from pipeline.search.control import Limits
from pipeline.search.domains.grid.domain import GridDomain
from pipeline.search.domains.knapsack.domain import KnapsackDomain
from pipeline.search.domains.registry import load_domain
from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.domains.tsp.domain import TspDomain
from pipeline.search.methods import Method, algorithms_for, resolve
from tests.search.algorithms.helpers import graph, solve, trace

TILES, TSP, KNAPSACK = TileDomain("3x3", "spiral"), TspDomain(6), KnapsackDomain(6)
GRID = GridDomain.generate(6, 7, seed=1, connectivity=8)
TREE = graph("S A 1, S B 2, A C 5, A D 1, B G 1", "G", {"S": 2, "A": 3})
DOMAINS = [TILES, GRID, TREE, KNAPSACK, TSP]


@pytest.mark.parametrize(
    ("domain", "method", "message"),
    [
        (TILES, Method("dijkstra"), "not an algorithm; use bfs, .*uniform-cost"),
        (TILES, Method("nearest-neighbour"), "does not apply to tiles; use bfs"),
        (TSP, Method("bidirectional"), "does not apply to tsp"),
        (TILES, Method("bfs", "manhattan"), "bfs takes no heuristic; use greedy, astar"),
        (TSP, Method("tabu", "spanning-tree"), "tabu takes no heuristic"),
        (TILES, Method("idastar", weight=2), "takes no weight; use weighted-astar"),
        (TILES, Method("astar", seed=1), "takes no seed; use hill-climbing"),
        (TILES, Method(weight=float("nan")), "from 1 up"),
        (TILES, Method(ties="fifo"), "use high-g or low-g"),
        (GRID, Method("astar", "max(octile,pdb)"), "'pdb' for grid; use zero, chebyshev"),
        (TileDomain("6x6"), Method("astar", "pdb"), "at most 25 cells, and 6x6 has 36"),
        (
            KNAPSACK,
            Method("astar", "max(best-ratio,fractional)"),
            "cannot combine or scale bounds on profit",
        ),
        (TILES, Method("astar", "absent.py:h"), "absent.py: No such file"),
    ],
)
def test_refusals_name_what_would_work(domain, method, message):
    with pytest.raises(InputError, match=message):
        resolve(domain, method)


def test_a_cost_limit_is_refused_where_profit_is_maximised():
    with pytest.raises(InputError, match="maximises"):
        resolve(KNAPSACK, Method(), Limits(max_cost=3))


def test_defaults_and_spellings():
    assert resolve(TILES, Method()) == Method("idastar", "pdb")
    assert resolve(TREE, Method()) == Method("astar", "zero", ties="high-g")
    assert resolve(TREE, Method("astar")).heuristic == "table"
    assert resolve(GRID, Method(weight=3)) == Method("weighted-astar", "octile", 3.0, "high-g")
    asked = Method("idastar", "max( misplaced , manhattan )")
    assert resolve(TILES, asked).heuristic == "max(manhattan,misplaced)"


@pytest.mark.parametrize("domain", DOMAINS, ids=lambda domain: domain.name)
def test_a_domain_survives_the_store(domain):
    loaded = load_domain(domain.dumps())
    assert (loaded.puzzle, loaded.goal, loaded.dumps()) == (
        domain.puzzle,
        domain.goal,
        domain.dumps(),
    )
    states = domain.sample(5, 0, 12)
    assert states == loaded.sample(5, 0, 7) + loaded.sample(5, 7, 12) != domain.sample(6, 0, 12)
    assert [loaded.parse_state(state) for state in states] == states
    for algorithm in algorithms_for(domain):
        method = resolve(domain, Method(algorithm))
        assert resolve(loaded, method) == method


@pytest.mark.parametrize(
    ("algorithm", "frontiers", "counters"),
    [
        ("bfs", ["S", "AB", "BCD", "CDG", "DG", "G"], (6, 6, 3)),
        ("dfs", ["S", "AB", "CDB", "DB", "B", "G"], (6, 6, 3)),
        ("uniform-cost", ["S", "AB", "DBC", "BC", "GC"], (5, 6, 3)),
        ("astar", ["S", "BA", "GA"], (3, 4, 2)),
        ("idastar", ["S", "BS", "S", "BS"], (4, 7, 3)),
        ("iterative-deepening", ["S", "S", "AS", "BS", "S", "AS", "CAS", "DAS", "BS"], (9, 13, 3)),
        ("bidirectional", ["SG", "GAB", "ABB"], (3, 6, 4)),
    ],
)
def test_traces_and_counters_worked_by_hand(algorithm, frontiers, counters):
    steps = trace(TREE, "S", algorithm)
    assert ["".join(entry.state[0] for entry in step.frontier) for step in steps] == frontiers
    found = solve(TREE, "S", algorithm)
    assert (found.expanded, found.generated, found.peak_frontier) == counters


@pytest.mark.parametrize(
    ("algorithm", "priority"),
    [
        ("greedy", lambda entry: entry.h),
        ("astar", lambda entry: entry.g + entry.h),
        ("weighted-astar", lambda entry: entry.g + 2 * entry.h),
        ("idastar", lambda entry: entry.g + entry.h),
        ("uniform-cost", lambda entry: entry.g),
        ("bidirectional", lambda entry: entry.g),
        ("hill-climbing", lambda entry: entry.h),
        *(
            (algorithm, lambda entry: {"S": 0, "A": 1, "B": 1}.get(entry.state, 2))
            for algorithm in ("bfs", "dfs", "iterative-deepening")
        ),
    ],
)
def test_a_trace_shows_the_priority_that_the_algorithm_used(algorithm, priority):
    entries = [entry for step in trace(TREE, "S", algorithm) for entry in step.frontier]
    assert any(entry.f for entry in entries)
    assert [entry.f for entry in entries] == list(map(priority, entries))


def test_a_trace_of_nearest_neighbour_shows_the_length_of_each_leg():
    path = trace(TSP, TSP.sample(0, 0, 1)[0], "nearest-neighbour", steps=4)[-1].frontier
    assert len(path) == 4
    assert sum(entry.f for entry in path) == pytest.approx(path[0].g)


def test_a_trace_of_a_descent_shows_ever_shorter_tours():
    steps = trace(TSP, TSP.sample(0, 0, 1)[0], "hill-climbing", steps=2)
    assert steps[0].chosen.f == steps[0].chosen.g > steps[1].chosen.g
