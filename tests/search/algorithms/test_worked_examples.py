"""Textbook examples whose every figure was computed independently."""

import networkx as nx
import numpy as np
import pytest

from pipeline.search.domains.tiles.domain import TileDomain
from pipeline.search.estimates import Estimates
from pipeline.search.formulas import parse
from pipeline.search.plugins import Plugins
from tests import oracle
from tests.search.algorithms.helpers import graph, solve, solve_all, trace
from tests.search.heuristic_values import values_of

EIGHT = TileDomain("3x3")
HARDEST = [
    (board, 31, *figures)
    for board in ("647850321", "867254301")
    for figures in (
        ("zero", 0, 181_438, 181_440, 181_439),
        ("misplaced", 7, 121_515, 143_849, 143_849),
        ("manhattan", 21, 6_549, 21_198, 21_198),
    )
]


@pytest.mark.parametrize(
    ("board", "cost", "heuristic", "h", "below", "up_to", "expanded"),
    [
        ("724506831", 20, "zero", 0, 44_695, 63_307, 48_390),
        ("724506831", 20, "misplaced", 6, 2_284, 3_667, 3_667),
        ("724506831", 20, "manhattan", 14, 76, 283, 283),
        *HARDEST,
    ],
)
def test_astar_on_the_eight_puzzle(board, cost, heuristic, h, below, up_to, expanded):
    low = solve(EIGHT, board, "astar", heuristic, ties="low-g")
    assert (low.status, low.cost, low.expanded, low.reopened) == ("optimal", cost, expanded, 0)
    high = solve(EIGHT, board, "astar", heuristic)
    assert high.below_optimal == low.below_optimal == below < high.expanded <= up_to
    assert trace(EIGHT, board, "astar", heuristic, steps=1)[0].chosen.h == h

    g = oracle.distances(tuple(map(int, board)), 3)
    boards, formula = np.array(list(g), np.uint8), parse(EIGHT, heuristic)
    estimate = Estimates(EIGHT, [formula], None, Plugins())
    estimates = estimate(EIGHT.instance(EIGHT.goal), boards, formula)
    assert (estimates + list(g.values()) <= cost).sum() == up_to


@pytest.mark.parametrize(
    ("board", "figures"),
    [("724506831", (20, 47, 0)), ("647850321", (39, 480, 39)), ("867254301", (39, 663, 119))],
)
def test_weighted_astar(board, figures):
    found = solve(EIGHT, board, "weighted-astar", "manhattan", 3, "low-g")
    assert (found.cost, found.expanded, found.reopened) == figures
    assert (found.status, found.lower_bound) == ("solved", None)


@pytest.mark.parametrize(
    ("board", "count"), [("724506831", 1), ("647850321", 40), ("867254301", 40)]
)
def test_the_solution_is_among_the_optimal_paths(board, count):
    distances = oracle.distances(EIGHT.tiles.goal, 3)

    def paths(board):
        instance = EIGHT.instance(" ".join(map(str, board)))
        if not distances[board]:
            yield ""
        for move, letter in enumerate("ULRD"):
            child = instance.start.copy()
            if instance.problem.cost(child, move) == 1:
                instance.problem.play(child, move)
                if distances[child := tuple(child[:-1].tolist())] < distances[board]:
                    yield from (letter + rest for rest in paths(child))

    optimal = set(paths(tuple(map(int, board))))
    assert len(optimal) == count
    assert solve(EIGHT, board, "idastar", "manhattan").solution in optimal


def test_the_spiral_goal():
    domain, state = TileDomain("3x3", "spiral"), "2 8 3 1 0 4 7 6 5"
    assert solve(domain, state, "astar", "manhattan").cost == 4
    assert [values_of(domain, h, [state]).estimates[0] for h in ("manhattan", "misplaced")] == [
        4,
        3,
    ]
    distances = oracle.distances(domain.tiles.goal, 3)
    farthest = [board for board in distances if distances[board] >= 30]
    assert len(farthest) == 148
    assert {o.cost for o in solve_all(domain, map(str, farthest), "idastar", "manhattan")} == {30}


TOWNS = "S A 1, S B 4, A G 10, B G 3", "G", {"S": 3, "A": 2, "B": 3}
REOPENING = "S A 1, S B 3, A B 1, B G 3", "G", {"A": 4}
NEGATIVE = "S G 3, S A 1, A G 1", "G", {"A": 1, "G": -2}
ROADS = (
    "Cz Łd 121, Cz Op 98, Cz Wa 222, Cz Wr 176, Gd Łd 340, Gd Po 296, Gd Wa 339, Łd Po 212, "
    "Łd Wa 134, Łd Wr 204, Op Wr 86, Po Wa 310, Po Wr 178",
    "Op",
    {"Gd": 500, "Po": 230, "Łd": 200, "Wa": 260, "Wr": 80, "Cz": 90},
    False,
)


@pytest.mark.parametrize(
    ("example", "algorithm", "order", "path", "cost"),
    [
        (TOWNS, "uniform-cost", "S A B G", "S B G", 7),
        (TOWNS, "greedy", "S A G", "S A G", 11),
        (TOWNS, "astar", "S A B G", "S B G", 7),
        (ROADS, "uniform-cost", "Gd Po Wa Łd Cz Wr Op", "Gd Łd Cz Op", 559),
        (ROADS, "greedy", "Gd Łd Wr Op", "Gd Łd Wr Op", 630),
        (ROADS, "astar", "Gd Po Łd Cz Wr Op", "Gd Łd Cz Op", 559),
        (REOPENING, "uniform-cost", "S A B G", "S A B G", 5),
        (REOPENING, "greedy", "S B G", "S B G", 6),
        (REOPENING, "astar", "S B A B G", "S A B G", 5),
        (NEGATIVE, "astar", "S A G", "S A G", 2),
    ],
)
def test_orders_of_expansion(example, algorithm, order, path, cost):
    domain, start = graph(*example), order.split()[0]
    assert [step.chosen.state for step in trace(domain, start, algorithm)] == order.split()
    found = solve(domain, start, algorithm)
    assert (found.solution, found.cost) == (path.replace(" ", " -> "), cost)
    assert found.status == ("optimal" if algorithm == "uniform-cost" else "solved")


@pytest.mark.parametrize(
    ("example", "true", "inconsistent"),
    [
        (TOWNS, {"S": 7, "A": 10, "B": 3, "G": 0}, []),
        (ROADS, {"Gd": 559, "Po": 264, "Łd": 219, "Wa": 320, "Wr": 86, "Cz": 98, "Op": 0}, []),
        (REOPENING, {"S": 5, "A": 4, "B": 3, "G": 0}, [("A", 1, 0)]),
        (NEGATIVE, {"S": 2, "A": 1, "G": 0}, [("A", 1, -2)]),
    ],
)
def test_true_distances_and_consistency(example, true, inconsistent):
    domain = graph(*example)
    assert {place: solve(domain, place, "idastar").cost for place in true} == true
    seen = values_of(domain, "table", [domain.parse_state(place) for place in true])
    assert (seen.estimates <= list(true.values())).all()
    edges = zip(seen.origins, seen.costs, seen.successors, strict=True)
    assert [([*true][n], c, h) for n, c, h in edges if seen.estimates[n] > c + h] == inconsistent


def test_astar_reopens():
    domain = graph("A B 3, B C 3, C D 3, A C 8, A D 10", "D", {"A": 9, "B": 6})
    found = solve(domain, "A", "astar")
    assert (found.cost, found.reopened) == (9, 1)


def test_greedy_by_profit_visits_packings_in_the_textbook_order():
    def total(values, packing):
        return sum(value for value, bit in zip(values, packing, strict=True) if bit == "1")

    cube = nx.relabel_nodes(nx.hypercube_graph(4), lambda bits: "".join(map(str, bits)))
    fitting = cube.subgraph(p for p in cube if total([10, 8, 2, 3], p) <= 11)
    edges = ", ".join(f"{min(edge)} {max(edge)} 1" for edge in fitting.edges) + ", end end 0"
    domain = graph(edges, "end", {p: 31 - total([10, 7, 8, 6], p) for p in fitting})
    order = [step.chosen.state for step in trace(domain, "0000", "greedy")]
    assert order == ["0000", "1000", "0010", "0110", "0011", "0100", "0101", "0001"]
